// The loops under all data movement. They see only the widths of elements, and refuse to leave either tensor.
#pragma once

#include <span>

#include "interpreter/value/tensor.h"

namespace assay::math {

// Maps an index to the position offset + sum(index[axis] * strides[axis]). Strides may be zero or negative.
struct Layout {
  int64_t offset = 0;
  Ints strides;
};

struct Loop {
  int64_t length;
  int64_t fromStride;
  int64_t toStride;
};

// One loop for each axis, less those of length 1 and those that continue the one before. Never empty.
std::vector<Loop> mergedLoops(const Layout& from, const Layout& to, const Shape& shape);

// For each index of `shape`, copies the source's element to the target's.
void copyStrided(const Tensor& source, const Layout& from, Tensor& target, const Layout& to, const Shape& shape);

// The elements that a layout reaches, as a new tensor.
Tensor readStrided(const Tensor& source, const Layout& from, const Shape& shape);

// Copies `count` consecutive elements.
void copyRun(const Tensor& source, int64_t from, Tensor& target, int64_t to, int64_t count);

// A tensor of `shape` made of the runs of `length` elements that start at each of `positions`.
Tensor takeRuns(const Tensor& source, std::span<const int64_t> positions, int64_t length, Shape shape);

// The element at a row-major position, as a scalar.
Tensor takeElement(const Tensor& source, int64_t position);

// Each element from `onTrue` or `onFalse`. The condition is a scalar or has their shape.
Tensor select(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse);

}  // namespace assay::math
