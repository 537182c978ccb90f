// Checks on axes and ranks whose messages name the values, and walks over index spaces.
#pragma once

#include <span>
#include <string_view>

#include "interpreter/value/tensor.h"

namespace assay::math {

// An axis in [-rank, rank), counted from the front.
int64_t wrapAxis(int64_t axis, int64_t rank);

// Each in [0, rank), and none repeated.
void requireDistinctAxes(std::span<const int64_t> axes, int64_t rank, std::string_view what);
void requirePermutation(std::span<const int64_t> axes, int64_t rank);

// The axes of a rank that are not listed, in order.
Ints otherAxes(std::span<const int64_t> axes, int64_t rank);

// values[axes[0]], values[axes[1]], ...
Ints pick(std::span<const int64_t> values, std::span<const int64_t> axes);

// 0, 1, ..., count - 1.
Ints sequence(int64_t count);

void requireRank(const Tensor& tensor, int64_t rank, std::string_view what);
void requireRankAtLeast(const Tensor& tensor, int64_t rank, std::string_view what);
void requireSameShape(const Tensor& a, const Tensor& b);
// Differing element types make an op ill-formed.
void verifySameType(const Tensor& a, const Tensor& b);

// Row-major strides, in elements.
Ints stridesOf(std::span<const int64_t> shape);

// The row-major position of an index, and back.
int64_t positionOf(std::span<const int64_t> index, std::span<const int64_t> shape);
Ints indexAt(int64_t position, std::span<const int64_t> shape);

// Steps to the next index in row-major order; false after the last.
bool advance(std::span<int64_t> index, std::span<const int64_t> shape);

template <class Visitor>
void forEachIndex(std::span<const int64_t> shape, Visitor visit) {
  if (elementCount(shape) == 0) return;
  Ints index(shape.size());
  do {
    visit(static_cast<const Ints&>(index));
  } while (math::advance(index, shape));
}

// A shape seen as [outer, length, inner] around one axis.
struct AxisSplit {
  AxisSplit(std::span<const int64_t> shape, int64_t axis);
  int64_t outer;
  int64_t length;
  int64_t inner;
};

}  // namespace assay::math
