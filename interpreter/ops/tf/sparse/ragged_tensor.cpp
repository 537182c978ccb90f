#include "interpreter/ops/tf/sparse/ragged_tensor.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::tf {

Ints rowSplits(const Tensor& splits, int64_t count) {
  math::requireRank(splits, 1, "row splits");
  Ints values = integers(splits);
  require(!values.empty() && values[0] == 0, "row splits must start with 0");
  const auto drop = std::ranges::is_sorted_until(values);
  if (drop != values.end()) fail("row splits must not decrease, but ", *drop, " follows ", drop[-1]);
  require(values.back() == count, "row splits end at ", values.back(), ", but there are ", count, " values");
  return values;
}

Ints rowOfEachValue(const Ints& splits) {
  Ints rows;
  for (int64_t row = 0; row + 1 < std::ssize(splits); ++row) rows.resize(splits[row + 1], row);
  return rows;
}

Ints splitsFromRowIds(const Ints& rows, int64_t rowCount) {
  require(std::ranges::is_sorted(rows) && (rows.empty() || (rows.front() >= 0 && rows.back() < rowCount)),
          "row ids must be sorted and in [0, ", rowCount, ")");
  Tensor splits(dtype::i64, {checkedAdd(rowCount, 1)});
  int64_t row = 0;
  for (int64_t& split : splits.mutableElements<int64_t>()) split = std::ranges::lower_bound(rows, row++) - rows.begin();
  return integers(splits);
}

RaggedTensor RaggedTensor::fromOperands(std::span<const Tensor> operands) {
  verify(!operands.empty(), "the values of the ragged tensor are missing");
  RaggedTensor ragged{std::vector<Ints>(operands.size() - 1), operands.back()};
  for (size_t level = ragged.splits.size(); level-- > 0;) {
    const bool innermost = level + 1 == ragged.splits.size();
    ragged.splits[level] =
        rowSplits(operands[level], innermost ? ragged.values.dim(0) : operands[level + 1].size() - 1);
  }
  return ragged;
}

Tensors RaggedTensor::results(ElementType splitType) const {
  Tensors tensors;
  for (const Ints& level : splits) tensors.push_back(fromVector(splitType, level));
  tensors.push_back(values);
  return tensors;
}

RaggedTensor RaggedTensor::take(Ints rows) const {
  for (const int64_t row : rows)
    require(row >= 0 && row < rowCount(), "index ", row, " is not in [0, ", rowCount(), ")");
  RaggedTensor taken;
  for (const Ints& level : splits) {
    Ints& bounds = taken.splits.emplace_back(1, 0);
    for (const int64_t row : rows) bounds.push_back(checkedAdd(bounds.back(), level[row + 1] - level[row]));
    Tensor inner = Tensor::uninitialized(dtype::i64, {bounds.back()});
    auto out = inner.mutableElements<int64_t>().begin();
    for (const int64_t row : rows) {
      for (int64_t item = level[row]; item < level[row + 1]; ++item) *out++ = item;
    }
    rows = integers(inner);
  }
  taken.values = math::takeAlong(values, 0, rows);
  return taken;
}

SparseTensor RaggedTensor::entries() const {
  Ints indices = math::sequence(rowCount());
  Shape shape{rowCount()};
  for (const Ints& level : splits) {
    Ints longer;
    int64_t longest = 0;
    for (size_t row = 0; row + 1 < level.size(); ++row) {
      longest = std::max(longest, level[row + 1] - level[row]);
      for (int64_t column = 0; column < level[row + 1] - level[row]; ++column) {
        std::ranges::copy(std::span(indices).subspan(row * shape.size(), shape.size()), std::back_inserter(longer));
        longer.push_back(column);
      }
    }
    indices = std::move(longer);
    shape.push_back(longest);
  }
  return {std::move(indices), values.rank() == 1 ? values : Tensor(dtype::i1, {values.dim(0)}), std::move(shape)};
}

void RaggedTensor::splitRows(const Shape& shape) {
  for (size_t axis = shape.size(); axis-- > 1;) {
    Ints level = integers(Tensor(dtype::i64, {checkedAdd(elementCount(std::span(shape).first(axis)), 1)}));
    for (size_t row = 1; row < level.size(); ++row) level[row] = level[row - 1] + shape[axis];
    splits.insert(splits.begin(), std::move(level));
  }
}

}  // namespace assay::tf
