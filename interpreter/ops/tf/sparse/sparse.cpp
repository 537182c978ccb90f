// Ops that move the entries of sparse tensors.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"

namespace assay {
namespace {

using tf::SparseTensor;

Kernel toDense(OpView& op) {
  return [validate = op.attr("validate_indices", true)](const Tensor& indices, const Tensor& shape,
                                                        const Tensor& values, const Tensor& fill) {
    require(indices.rank() <= 2, "the indices must have rank 2 or less, got ", indices);
    math::requireRank(fill, 0, "the default value");
    const int64_t count = indices.rank() == 0 ? 1 : indices.dim(0);
    const SparseTensor sparse(indices.rank() == 2 ? indices : indices.reshaped({count, 1}),
                              values.rank() == 0 ? math::broadcastTo(values, {count}) : values, shape);
    if (validate) sparse.requireOrdered();
    return math::scatterNd(math::broadcastTo(fill, sparse.shape), sparse.indexMatrix(), sparse.values,
                           math::Combine::replace);
  };
}

Tensors reorder(const Tensor& indices, const Tensor& values, const Tensor& shape) {
  const SparseTensor sparse = SparseTensor(indices, values, shape).ordered();
  return {sparse.indexMatrix(), sparse.values};
}

Tensors reshape(const Tensor& indices, const Tensor& shape, const Tensor& wanted) {
  math::requireRank(indices, 2, "the indices");
  math::requireRank(wanted, 1, "the new shape");
  const SparseTensor sparse(indices, Tensor(dtype::i1, {indices.dim(0)}), shape);
  const int64_t size = elementCount(sparse.shape);
  Shape target = integers(wanted);
  if (const auto unknown = std::ranges::find(target, -1); unknown != target.end()) {
    *unknown = 1;
    const int64_t known = elementCount(target);
    require(known > 0, "cannot infer a dimension of ", integers(wanted), " beside one of length 0");
    *unknown = size / known;
  }
  require(elementCount(target) == size, "cannot reshape ", sparse.shape, " to ", integers(wanted));
  if (target == sparse.shape) return {indices, shape};
  require(size > 0 || sparse.count() == 0, "the empty shape ", sparse.shape, " cannot have entries");

  SparseTensor result(Ints(), sparse.values, target);
  const Ints strides = math::stridesOf(target);
  for (int64_t entry = 0; entry < sparse.count(); ++entry) {
    int64_t position = math::positionOf(sparse.index(entry), sparse.shape);
    for (const int64_t stride : strides) {
      result.indices.push_back(position / stride);
      position %= stride;
    }
  }
  return {result.indexMatrix(), fromVector(dtype::i64, target)};
}

Kernel concatenate(OpView& op) {
  const size_t count = op.operandCount() / 3;
  verify(count > 0 && op.operandCount() % 3 == 0, "takes as many indices as values and shapes, and at least one");
  return [count, dimension = op.attr<int64_t>("concat_dim")](const Tensors& operands) {
    const SparseTensor first(operands[0], operands[count], operands[2 * count]);
    const int64_t axis = math::wrapAxis(dimension, first.rank());
    Shape shape = first.shape;
    shape[axis] = 0;
    Ints indices;
    for (size_t i = 0; i < count; ++i) {
      SparseTensor part(operands[i], operands[count + i], operands[2 * count + i]);
      const Ints others = math::otherAxes({&axis, 1}, first.rank());
      require(part.rank() == first.rank() && math::pick(part.shape, others) == math::pick(shape, others), "shapes ",
              first.shape, " and ", part.shape, " may differ only along axis ", axis);
      for (int64_t entry = 0; entry < part.count(); ++entry) part.indices[entry * part.rank() + axis] += shape[axis];
      indices.insert(indices.end(), part.indices.begin(), part.indices.end());
      shape[axis] = checkedAdd(shape[axis], part.shape[axis]);
    }
    const Tensor values = math::concatenate(std::span(operands).subspan(count, count), 0);
    return SparseTensor(std::move(indices), values, shape).ordered().results();
  };
}

// The entries in a box, which is cut to fit the shape.
SparseTensor window(const SparseTensor& sparse, const Ints& starts, const Shape& sizes) {
  require(std::ssize(starts) == sparse.rank() && std::ssize(sizes) == sparse.rank(), "the start ", starts,
          " and the size ", sizes, " must have the length ", sparse.rank());
  Ints inside = math::sequence(sparse.count());
  Shape shape;
  for (int64_t axis = 0; axis < sparse.rank(); ++axis) {
    require(sizes[axis] >= 0, "the size ", sizes, " has a negative dimension");
    const int64_t end = checkedAdd(starts[axis], sizes[axis]);
    shape.push_back(std::max<int64_t>(std::min(end, sparse.shape[axis]) - starts[axis], 0));
    std::erase_if(inside, [&](int64_t entry) {
      return sparse.index(entry)[axis] < starts[axis] || sparse.index(entry)[axis] >= end;
    });
  }
  SparseTensor result = sparse.take(inside);
  for (size_t i = 0; i < result.indices.size(); ++i) result.indices[i] -= starts[i % starts.size()];
  result.shape = std::move(shape);
  return result;
}

Tensors slice(const Tensor& indices, const Tensor& values, const Tensor& shape, const Tensor& starts,
              const Tensor& sizes) {
  math::requireRank(starts, 1, "the start");
  math::requireRank(sizes, 1, "the size");
  const SparseTensor sparse(indices, values, shape);
  sparse.requireCountable();
  return window(sparse, integers(starts), integers(sizes)).results();
}

// The first parts are one longer where the length does not divide evenly.
Kernel split(OpView& op) {
  const auto count = static_cast<int64_t>(op.resultCount() / 3);
  verify(count > 0 && op.attr("num_split", count) == count, "must have three results for each part");
  return [count](int64_t dimension, const Tensor& indices, const Tensor& values, const Tensor& shape) {
    const SparseTensor sparse(indices, values, shape);
    const int64_t axis = math::wrapAxis(dimension, sparse.rank());
    const int64_t length = sparse.shape[axis];
    require(count <= length, "cannot split a length of ", length, " into ", count, " parts");
    sparse.requireInside();
    Tensors results(3 * count);
    Ints starts(sparse.rank());
    Shape sizes = sparse.shape;
    for (int64_t part = 0; part < count; ++part) {
      sizes[axis] = length / count + (part < length % count ? 1 : 0);
      const Tensors pieces = window(sparse, starts, sizes).results();
      for (int64_t piece = 0; piece < 3; ++piece) results[piece * count + part] = pieces[piece];
      starts[axis] += sizes[axis];
    }
    return results;
  };
}

// Entries are grouped by row, and keep their order within one.
Tensors fillEmptyRows(const Tensor& indices, const Tensor& values, const Tensor& shape, const Tensor& fill) {
  SparseTensor sparse(indices, values, shape);
  math::requireRank(fill, 0, "the default value");
  require(sparse.rank() > 0, "the sparse tensor must have rank 1 or more");
  sparse.project({0}).requireInside();
  const int64_t given = sparse.count();
  Tensor empty = math::broadcastTo(Tensor::scalar(true), {sparse.shape[0]});
  const std::span<bool> isEmpty = empty.mutableElements<bool>();
  for (const int64_t row : sparse.coordinates(0)) isEmpty[row] = false;

  const Tensor fills = math::broadcastTo(fill, {std::ranges::count(isEmpty, true)});
  const Tensor rows = math::pad(math::nonzeroIndices(empty), Tensor(dtype::i64), {0, 0}, {0, sparse.rank() - 1});
  std::ranges::copy(rows.elements<int64_t>(), std::back_inserter(sparse.indices));
  sparse.values = math::concatenate(Tensors{values, fills}, 0);
  const Ints order = sparse.project({0}).rowMajorOrder();
  Ints places(given);
  for (int64_t place = 0; place < std::ssize(order); ++place) {
    if (order[place] < given) places[order[place]] = place;
  }
  const SparseTensor filled = sparse.take(order);
  return {filled.indexMatrix(), filled.values, empty, fromVector(dtype::i64, places)};
}

Tensors raggedFillEmptyRows(const Tensor& rows, const Tensor& values, int64_t rowCount, const Tensor& fill) {
  math::requireRank(rows, 1, "the row ids");
  Tensors results =
      fillEmptyRows(rows.reshaped({rows.size(), 1}), values, fromVector(dtype::i64, Ints{rowCount}), fill);
  results[0] = results[0].reshaped({results[0].size()});
  return results;
}

// The default value receives the gradients of the entries that were filled in.
Tensors fillEmptyRowsGradient(const Tensor& places, const Tensor& gradient) {
  math::requireRank(places, 1, "the index map");
  math::requireRank(gradient, 1, "the gradient");
  const Tensor ofFills = math::scatter(gradient, places, Tensor(gradient.type()), math::Combine::replace);
  return {math::gather(gradient, places), math::reduce(ofFills, {0}, math::Fold::sum)};
}

}  // namespace

void addTfSparse(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  ops.add("tf.RaggedFillEmptyRows", raggedFillEmptyRows);
  ops.add("tf.RaggedFillEmptyRowsGrad", fillEmptyRowsGradient, {.types = kNumeric, .typedOperand = 1});
  ops.add("tf.SparseConcat", concatenate);
  ops.add("tf.SparseFillEmptyRows", fillEmptyRows);
  ops.add("tf.SparseFillEmptyRowsGrad", fillEmptyRowsGradient, {.types = kNumeric, .typedOperand = 1});
  ops.add("tf.SparseReorder", reorder);
  ops.add("tf.SparseReshape", reshape);
  ops.add("tf.SparseSlice", slice);
  ops.add("tf.SparseSplit", split);
  ops.add("tf.SparseToDense", toDense, moves({2, 3}) | indexedBy({0}));
}

}  // namespace assay
