// The geometry of XLA's gather and scatter: windows of an operand, placed by a tensor of indices.
#pragma once

#include <functional>

#include "interpreter/value/tensor.h"

namespace assay::math {

// The "windows" are the result of a gather or the updates of a scatter.
struct IndexedWindows {
  // Raises a run-time error unless the axes fit these shapes, whose dimensions may be kDynamic.
  void check(const Shape& operand, const Shape& indices) const;

  // The operand's axes that the windows have, in the order of `windowAxes`.
  Ints keptAxes(int64_t operandRank) const;
  // The shape of the indices without their vector axis.
  Shape batchShape(const Shape& indices) const;
  // The shape of the windows, where each has `sizes` along the operand's axes.
  Shape windowsShape(const Shape& indices, const Shape& sizes) const;

  // Visits, in row-major order, the operand index at which each window starts. It may lie outside the operand.
  void forEachStart(const Tensor& indices, int64_t operandRank, const std::function<void(const Ints&)>& visit) const;

  Ints windowAxes;        // of the windows: those that run inside one
  Ints collapsedAxes;     // of the operand: those that the windows lack
  Ints operandBatchAxes;  // of the operand, each paired with one of `indexBatchAxes`
  Ints indexBatchAxes;
  Ints startAxes;  // of the operand: the one that each entry of an index vector is for
  int64_t indexVectorAxis = 0;
};

// A window that would leave the operand is moved until it fits. The geometry must have been checked.
Tensor gatherWindows(const Tensor& x, const Tensor& indices, const IndexedWindows& windows, const Shape& sizes);

}  // namespace assay::math
