// Ragged tensors, whose rows are cut from flat values by vectors of row splits.
#pragma once

#include <span>
#include <vector>

#include "interpreter/ops/tf/sparse/sparse_tensor.h"

namespace assay::tf {

// The splits of `count` values. They must start at 0, never decrease, and end at `count`.
Ints rowSplits(const Tensor& splits, int64_t count);

Ints rowOfEachValue(const Ints& splits);
// The reverse, for sorted rows.
Ints splitsFromRowIds(const Ints& rows, int64_t rowCount);

struct RaggedTensor {
  // From each ragged dimension's splits, outermost first, and then the values.
  static RaggedTensor fromOperands(std::span<const Tensor> operands);
  Tensors results(ElementType splitType) const;

  int64_t rowCount() const { return splits.empty() ? values.dim(0) : std::ssize(splits[0]) - 1; }
  // The listed outermost rows.
  RaggedTensor take(Ints rows) const;
  // The index of each item under the outermost and the ragged dimensions, in the shape of their longest rows.
  // Values that are not a vector are replaced by placeholders.
  SparseTensor entries() const;
  // Groups the outermost rows into the uniform dimensions of `shape`, whose size is their number.
  void splitRows(const Shape& shape);

  std::vector<Ints> splits;
  Tensor values;
};

}  // namespace assay::tf
