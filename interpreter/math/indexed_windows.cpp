#include "interpreter/math/indexed_windows.h"

#include <algorithm>
#include <utility>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

void requireAscending(const Ints& axes, const char* what) {
  require(std::ranges::is_sorted(axes), what, " ", axes, " must be in ascending order");
}

}  // namespace

void IndexedWindows::check(const Shape& operand, const Shape& indices) const {
  const int64_t rank = std::ssize(operand);
  require(windowAxes.size() + collapsedAxes.size() + operandBatchAxes.size() == operand.size(), "the window axes ",
          windowAxes, ", collapsed axes ", collapsedAxes, " and batch axes ", operandBatchAxes,
          " must add up to the operand's rank, ", rank);
  require(indexVectorAxis >= 0 && indexVectorAxis <= std::ssize(indices), "the index vector axis ", indexVectorAxis,
          " is not in [0, ", indices.size(), "]");
  const int64_t vectorLength = indexVectorAxis < std::ssize(indices) ? indices[indexVectorAxis] : 1;
  require(vectorLength == kDynamic || vectorLength == std::ssize(startAxes), "index vectors of length ", vectorLength,
          " cannot index the axes ", startAxes);

  requireAscending(windowAxes, "the window axes");
  requireAscending(collapsedAxes, "the collapsed axes");
  requireAscending(operandBatchAxes, "the operand's batch axes");
  requireDistinctAxes(windowAxes, std::ssize(windowAxes) + std::ssize(batchShape(indices)), "the window axes");
  requireDistinctAxes(joined(collapsedAxes, operandBatchAxes), rank, "the collapsed and batch axes");
  requireDistinctAxes(joined(startAxes, operandBatchAxes), rank, "the indexed and batch axes");
  requireDistinctAxes(indexBatchAxes, std::ssize(indices), "the batch axes of the indices");
  require(std::ranges::count(indexBatchAxes, indexVectorAxis) == 0, "the index vector axis ", indexVectorAxis,
          " cannot be a batch axis");
  const Shape operandBatch = pick(operand, operandBatchAxes);
  const Shape indexBatch = pick(indices, indexBatchAxes);
  if (!compatible(operandBatch, indexBatch)) {
    fail("the operand has the batch sizes ", shapeText(operandBatch), ", but the indices have ", shapeText(indexBatch));
  }
}

Ints IndexedWindows::keptAxes(int64_t operandRank) const {
  return otherAxes(joined(collapsedAxes, operandBatchAxes), operandRank);
}

Shape IndexedWindows::batchShape(const Shape& indices) const {
  return pick(indices, otherAxes({&indexVectorAxis, 1}, std::ssize(indices)));
}

Shape IndexedWindows::windowsShape(const Shape& indices, const Shape& sizes) const {
  Shape shape = batchShape(indices);
  const Shape kept = pick(sizes, keptAxes(std::ssize(sizes)));
  for (size_t i = 0; i < kept.size(); ++i) shape.insert(shape.begin() + windowAxes[i], kept[i]);
  return shape;
}

void IndexedWindows::forEachStart(const Tensor& indices, int64_t operandRank,
                                  const std::function<void(const Ints&)>& visit) const {
  const Ints values = integers(indices);
  const Ints strides = stridesOf(indices.shape());
  const int64_t vectorStride = indexVectorAxis < indices.rank() ? strides[indexVectorAxis] : 0;
  Shape walked = indices.shape();
  if (indexVectorAxis < indices.rank()) walked[indexVectorAxis] = 1;
  Ints start(operandRank);
  forEachIndex(walked, [&](const Ints& index) {
    int64_t position = positionOf(index, indices.shape());
    for (const int64_t axis : startAxes) {
      start[axis] = values[position];
      position += vectorStride;
    }
    for (size_t i = 0; i < operandBatchAxes.size(); ++i) start[operandBatchAxes[i]] = index[indexBatchAxes[i]];
    visit(start);
  });
}

Tensor gatherWindows(const Tensor& x, const Tensor& indices, const IndexedWindows& windows, const Shape& sizes) {
  const Shape shape = windows.windowsShape(indices.shape(), sizes);
  if (elementCount(shape) == 0 || elementCount(sizes) == 0) return {x.type(), shape};

  // The windows are gathered one after another, as runs that are consecutive in the operand.
  const Ints order = joined(otherAxes(windows.windowAxes, std::ssize(shape)), windows.windowAxes);
  Tensor gathered = Tensor::uninitialized(x.type(), pick(shape, order));
  Shape runs = sizes;
  int64_t runLength = 1;
  for (size_t axis = runs.size(); axis-- > 0;) {
    runLength *= std::exchange(runs[axis], 1);
    if (sizes[axis] != x.shape()[axis]) break;
  }
  Ints runOffsets;
  forEachIndex(runs, [&](const Ints& index) { runOffsets.push_back(positionOf(index, x.shape())); });

  int64_t to = 0;
  windows.forEachStart(indices, x.rank(), [&](const Ints& start) {
    int64_t from = 0;
    for (size_t axis = 0; axis < start.size(); ++axis) {
      from = from * x.shape()[axis] + std::clamp<int64_t>(start[axis], 0, x.shape()[axis] - sizes[axis]);
    }
    for (const int64_t offset : runOffsets) {
      copyRun(x, from + offset, gathered, to, runLength);
      to += runLength;
    }
  });
  Ints permutation(order.size());
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) permutation[order[axis]] = axis;
  return transpose(gathered, permutation);
}

}  // namespace assay::math
