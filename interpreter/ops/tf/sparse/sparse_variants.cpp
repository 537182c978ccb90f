// Packs the three parts of sparse tensors into variants, as datasets carry them.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"

namespace assay {
namespace {

using tf::SparseTensor;

struct BoxedTensor : Object {
  explicit BoxedTensor(Tensor value) : value(std::move(value)) {}
  std::string describe() const override { return concat("boxed ", value); }

  Tensor value;
};

void refuseStrings(const Type& type) {
  if (type.element != dtype::variant) unsupported("sparse tensors are serialized only as variants, not as ", type);
}

void box(const SparseTensor& sparse, std::span<Handle> parts) {
  std::ranges::transform(sparse.results(), parts.begin(),
                         [](const Tensor& part) { return std::make_shared<BoxedTensor>(part); });
}

const Tensor& unboxed(const Handle& handle) {
  const auto* boxed = dynamic_cast<const BoxedTensor*>(handle.get());
  require(boxed != nullptr, "expected a part of a sparse tensor, got ",
          handle == nullptr ? "an empty variant" : handle->describe());
  return boxed->value;
}

Kernel serialize(OpView& op) {
  refuseStrings(op.resultType());
  return [](const Tensor& indices, const Tensor& values, const Tensor& shape) {
    Tensor result(dtype::variant, {3});
    box({indices, values, shape}, result.mutableElements<Handle>());
    return result;
  };
}

Kernel serializeMany(OpView& op) {
  refuseStrings(op.resultType());
  return [](const Tensor& indices, const Tensor& values, const Tensor& shape) {
    const SparseTensor sparse(indices, values, shape);
    require(sparse.rank() >= 2, "the sparse tensor must have rank 2 or more, got the shape ", sparse.shape);
    sparse.requireInside();
    sparse.requireOrdered();
    const Ints splits = tf::splitsFromRowIds(sparse.coordinates(0), sparse.shape[0]);
    const SparseTensor items = sparse.project(math::otherAxes(Ints{0}, sparse.rank()));
    const Ints entries = math::sequence(sparse.count());
    Tensor result(dtype::variant, {sparse.shape[0], 3});
    for (int64_t row = 0; row < sparse.shape[0]; ++row) {
      box(items.take({entries.begin() + splits[row], entries.begin() + splits[row + 1]}),
          result.mutableElements<Handle>().subspan(3 * row));
    }
    return result;
  };
}

// The outer dimensions of the operand come first, and each other one is the greatest among the items.
Kernel deserialize(OpView& op) {
  refuseStrings(op.operandType(0));
  return [type = op.resultType(1).element](const Tensor& packed) {
    require(packed.size() > 0 && packed.dim(-1) == 3, "expected one or more triples, got ", packed);
    const Shape outer(packed.shape().begin(), packed.shape().end() - 1);
    const Handle* parts = packed.elements<Handle>().data();
    Shape inner(unboxed(parts[2]).size());
    Ints indices;
    Tensors values;
    math::forEachIndex(outer, [&](const Ints& index) {
      const SparseTensor item(unboxed(parts[0]), unboxed(parts[1]), unboxed(parts[2]));
      parts += 3;
      require(item.values.type() == type && item.shape.size() == inner.size(), "expected elements of type ", type,
              " and rank ", inner.size(), ", got ", item.values, " with the shape ", item.shape);
      for (size_t axis = 0; axis < inner.size(); ++axis) inner[axis] = std::max(inner[axis], item.shape[axis]);
      for (int64_t entry = 0; entry < item.count(); ++entry) {
        std::ranges::copy(index, std::back_inserter(indices));
        std::ranges::copy(item.index(entry), std::back_inserter(indices));
      }
      values.push_back(item.values);
    });
    inner.insert(inner.begin(), outer.begin(), outer.end());
    return SparseTensor(std::move(indices), math::concatenate(values, 0), inner).results();
  };
}

}  // namespace

void addTfSparseVariants(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  ops.add("tf.DeserializeSparse", deserialize);
  ops.add("tf.SerializeManySparse", serializeMany);
  ops.add("tf.SerializeSparse", serialize);
}

}  // namespace assay
