// Ops that make, index and convert ragged tensors.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/shapes/ranges.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"

namespace assay {
namespace {

using tf::RaggedTensor;

struct EncodedRagged : Object {
  explicit EncodedRagged(RaggedTensor ragged) : ragged(std::move(ragged)) {}
  std::string describe() const override {
    return concat("ragged tensor with ", counted(ragged.splits.size(), "ragged dimension"), " over ", ragged.values);
  }

  RaggedTensor ragged;
};

// Drops the outermost splits of a tensor that has one row.
RaggedTensor onlyRow(RaggedTensor ragged) {
  ragged.splits.erase(ragged.splits.begin());
  return ragged;
}

Kernel gather(OpView& op) {
  op.ignore({"PARAMS_RAGGED_RANK", "OUTPUT_RAGGED_RANK"});
  verify(op.operandCount() >= 3, "takes row splits, values and indices");
  return [count = op.resultCount()](const Tensors& operands, const Tensor& indices) {
    RaggedTensor taken = RaggedTensor::fromOperands(operands).take(integers(indices));
    taken.splitRows(indices.shape());
    if (indices.rank() == 0) taken = onlyRow(std::move(taken));
    require(taken.splits.size() + 1 == count, "the indices ", indices, " give a ragged rank of ", taken.splits.size(),
            ", not ", count - 1);
    return taken.results(operands[0].type());
  };
}

template <class T>
int64_t rangeLength(T start, T limit, T delta) {
  require(delta != 0, "a range's step must not be 0");
  if (delta > 0 ? limit < start : limit > start) return 0;
  if constexpr (Integer<T>) {
    return static_cast<int64_t>(std::min<uint64_t>(tf::integerRangeLength(start, limit, delta), INT64_MAX));
  } else {
    const T length = std::ceil(std::abs((limit - start) / delta));
    require(length < 0x1p63, "the range from ", start, " to ", limit, " by ", delta, " is too long");
    return static_cast<int64_t>(length);
  }
}

// Floats advance by repeated addition.
Kernel range(OpView& op) {
  return [splitType = op.resultType(0).element](const Tensor& starts, const Tensor& limits, const Tensor& deltas) {
    std::optional<Shape> shape;
    for (const Tensor* operand : {&starts, &limits, &deltas}) {
      math::verifySameType(starts, *operand);
      if (operand->rank() == 0) continue;
      require(operand->rank() == 1 && operand->shape() == shape.value_or(operand->shape()),
              "expected scalars and vectors of one length, got ", starts, ", ", limits, " and ", deltas);
      shape = operand->shape();
    }
    return withComputeType<kSigned | kReal>(starts.type(), [&]<class T>() {
      const auto perRow = [&](const Tensor& x) { return toVector<T>(math::broadcastTo(x, shape.value_or(Shape{1}))); };
      std::vector<T> next = perRow(starts);
      const std::vector<T> ends = perRow(limits);
      const std::vector<T> steps = perRow(deltas);
      Ints splits{0};
      for (size_t row = 0; row < next.size(); ++row) {
        const int64_t length = rangeLength(next[row], ends[row], steps[row]);
        require(static_cast<uint64_t>(length) <= splitType.highestInteger() - splits.back(),
                "the ranges are too long for ", splitType);
        splits.push_back(splits.back() + length);
      }
      Tensor values = Tensor::uninitialized(elementTypeOf<T>(), {splits.back()});
      T* out = values.mutableElements<T>().data();
      for (const int64_t row : tf::rowOfEachValue(splits)) *out++ = std::exchange(next[row], next[row] + steps[row]);
      return Tensors{fromVector(splitType, splits), convert(values, starts.type())};
    });
  };
}

Kernel toSparse(OpView& op) {
  op.ignore({"RAGGED_RANK"});
  verify(op.operandCount() >= 2, "takes row splits and values");
  return [](const Tensors& operands) {
    const RaggedTensor ragged = RaggedTensor::fromOperands(operands);
    const Tensor& values = ragged.values;
    const tf::SparseTensor outer = ragged.entries();
    tf::SparseTensor sparse(Ints(), values.reshaped({values.size()}), outer.shape);
    sparse.shape.insert(sparse.shape.end(), values.shape().begin() + 1, values.shape().end());
    math::forEachIndex(values.shape(), [&](const Ints& index) {
      std::ranges::copy(outer.index(index[0]), std::back_inserter(sparse.indices));
      sparse.indices.insert(sparse.indices.end(), index.begin() + 1, index.end());
    });
    return sparse.results();
  };
}

RaggedTensor fromPartitions(const std::vector<std::string>& kinds, const Tensors& partitions, const Tensor& values) {
  const bool sized = kinds[0] == "FIRST_DIM_SIZE";
  int64_t rowCount = sized ? elementAt<int64_t>(partitions[0], 0) : 0;
  require(rowCount >= 0, "the number of rows is negative: ", rowCount);
  Tensors operands;
  for (size_t level = sized ? 1 : 0; level < kinds.size(); ++level) {
    const Tensor& partition = partitions[level];
    const bool byIds = kinds[level] == "VALUE_ROWIDS" && level > 0;
    require(byIds || kinds[level] == "ROW_SPLITS", "cannot take a partition of the kind ", kinds[level], " at level ",
            level);
    operands.push_back(byIds ? fromVector(dtype::i64, tf::splitsFromRowIds(integerList(partition), rowCount))
                             : partition);
    rowCount = byIds ? partition.size() : elementAt<int64_t>(partition, partition.size() - 1);
  }
  require(!operands.empty(), "there is no ragged dimension");
  operands.push_back(values);
  return RaggedTensor::fromOperands(operands);
}

// Rows are cut or padded to `wanted`, where -1 stands for the longest and a scalar for all -1.
Kernel toTensor(OpView& op) {
  op.ignore({"num_row_partition_tensors"});
  const auto kinds = op.attr<std::vector<std::string>>("row_partition_types");
  verify(!kinds.empty() && kinds.size() + 3 == op.operandCount(),
         "needs one of row_partition_types for each partition");
  return [kinds](const Tensor& wanted, const Tensor& values, const Tensor& fill, const Tensors& partitions) {
    const tf::SparseTensor entries = fromPartitions(kinds, partitions, values).entries();
    const Shape itemShape(values.shape().begin() + 1, values.shape().end());
    Shape shape = entries.shape;
    shape.insert(shape.end(), itemShape.begin(), itemShape.end());
    const Shape given =
        wanted.rank() == 0 && scalarInteger(wanted) == kDynamic ? Shape(shape.size(), kDynamic) : integerList(wanted);
    require(given.size() == shape.size(), "the shape ", given, " must have the length ", shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (given[axis] == kDynamic) continue;
      require(axis < entries.shape.size() || given[axis] == shape[axis], "the shape ", given,
              " does not fit the values ", values);
      shape[axis] = given[axis];
    }
    return math::scatterNd(math::broadcastTo(math::broadcastTo(fill, itemShape), shape), entries.indexMatrix(), values,
                           math::Combine::replace, math::BadIndex::skip);
  };
}

Kernel toVariant(OpView& op) {
  op.ignore({"RAGGED_RANK"});
  return [batched = op.attr<bool>("batched_input")](const Tensors& operands) {
    const RaggedTensor ragged = RaggedTensor::fromOperands(operands);
    if (!batched) return Tensor::holding(dtype::variant, std::make_shared<EncodedRagged>(ragged));
    Tensor rows(dtype::variant, {ragged.rowCount()});
    int64_t row = 0;
    for (Handle& handle : rows.mutableElements<Handle>()) {
      handle = std::make_shared<EncodedRagged>(ragged.splits.empty()
                                                   ? RaggedTensor{{}, math::itemAlong(ragged.values, 0, row)}
                                                   : onlyRow(ragged.take({row})));
      ++row;
    }
    return rows;
  };
}

const RaggedTensor& decoded(const Handle& handle, int64_t raggedRank, ElementType type) {
  const auto* encoded = dynamic_cast<const EncodedRagged*>(handle.get());
  require(encoded != nullptr, "expected a ragged tensor, got ",
          handle == nullptr ? "an empty variant" : handle->describe());
  require(std::ssize(encoded->ragged.splits) == raggedRank && encoded->ragged.values.type() == type,
          "expected a ragged rank of ", raggedRank, " and elements of type ", type, ", got a ", encoded->describe());
  return encoded->ragged;
}

// Makes each encoded tensor one row.
RaggedTensor stacked(const Tensor& encoded, int64_t raggedRank, ElementType type) {
  RaggedTensor result{std::vector<Ints>(raggedRank + 1, Ints{0}), Tensor(type, {0})};
  Tensors parts;
  for (const Handle& handle : encoded.elements<Handle>()) {
    const RaggedTensor& row = decoded(handle, raggedRank, type);
    result.splits[0].push_back(result.splits[0].back() + row.rowCount());
    for (int64_t level = 0; level < raggedRank; ++level) {
      Ints& splits = result.splits[level + 1];
      const int64_t offset = splits.back();
      for (const int64_t split : std::span(row.splits[level]).subspan(1)) splits.push_back(offset + split);
    }
    if (row.values.dim(0) > 0) parts.push_back(row.values);
    result.values = row.values;
  }
  if (!parts.empty()) result.values = math::concatenate(parts, 0);
  result.splitRows(encoded.shape());
  return result;
}

Kernel fromVariant(OpView& op) {
  const int64_t outputRank = static_cast<int64_t>(op.resultCount()) - 1;
  verify(op.attr("output_ragged_rank", outputRank) == outputRank, "output_ragged_rank is not the number of splits");
  return [outputRank, given = op.attr<int64_t>("input_ragged_rank"), splitType = op.resultType(0).element,
          type = op.resultType(outputRank).element](const Tensor& encoded) {
    if (outputRank == 0 && encoded.rank() == 1 && given <= 0) {
      Tensors items;
      for (const Handle& handle : encoded.elements<Handle>()) items.push_back(decoded(handle, 0, type).values);
      return Tensors{items.empty() ? Tensor(type, {0}) : math::stack(items, 0)};
    }
    const int64_t inputRank = outputRank - encoded.rank();
    require(inputRank >= 0 && (given == -1 || given == inputRank), encoded, " with an input_ragged_rank of ", given,
            " cannot give a ragged rank of ", outputRank);
    if (encoded.rank() == 0) return decoded(encoded.handle(), inputRank, type).results(splitType);
    return stacked(encoded, inputRank, type).results(splitType);
  };
}

}  // namespace

void addTfRagged(Registry& ops) {
  const Registry::Shared all(ops, Fact::sizedByValues);
  ops.add("tf.RaggedGather", gather);
  ops.add("tf.RaggedRange", range, {.types = kSigned | kReal});
  ops.add("tf.RaggedTensorFromVariant", fromVariant, {.types = kVariant});
  ops.add("tf.RaggedTensorToSparse", toSparse);
  ops.add("tf.RaggedTensorToTensor", toTensor);
  ops.add("tf.RaggedTensorToVariant", toVariant);
}

}  // namespace assay
