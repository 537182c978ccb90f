// Orders elements and finds the equal ones.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

struct SortOrder {
  bool descending = false;
  // IEEE 754's total order: -NaN, -inf, ..., -0, 0, ..., inf, NaN. Otherwise the zeros tie, and every NaN is greatest.
  bool total = false;
};

// For each innermost vector, the i64 indices of its first `count` elements in sorted order. Ties keep their order.
Tensor sortedIndices(const Tensor& x, int64_t count, SortOrder order);

// x[..., indices[..., i]], for indices such as those.
Tensor takeInnermost(const Tensor& x, const Tensor& indices);

struct TopK {
  Tensor values;
  Tensor indices;  // i64
};

// The `k` greatest elements of each innermost vector, greatest first, and of equal ones the earliest first.
TopK topK(const Tensor& x, int64_t k, bool totalOrder = false);

// The classes of equal slices along an axis, numbered as they first appear. NaN equals nothing, and -0 equals 0.
struct EqualSlices {
  EqualSlices(const Tensor& x, int64_t axis);
  Ints classOf;  // for each slice
  Ints firsts;   // for each class, its first slice
  Ints counts;   // for each class
};

}  // namespace assay::math
