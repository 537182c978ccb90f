// Folds the rows of a tensor that share a segment id.
#pragma once

#include "interpreter/math/gather.h"

namespace assay::math {

// `ids` has the leading dimensions of `x`, which become one of `count` segments. Rows with a negative id are dropped.
// An empty segment holds 0 for `add`, 1 for `multiply`, and the far end of the finite range for `min` and `max`.
Tensor foldSegments(const Tensor& x, const Tensor& ids, int64_t count, Combine combine);

// The number of segments that a vector of ids implies. They must not be negative or decrease.
int64_t sortedSegmentCount(const Tensor& ids);

// For such ids, one for each row of `x`. An empty segment holds 1 for `multiply`, and 0 otherwise.
Tensor foldSortedSegments(const Tensor& x, const Tensor& ids, int64_t count, Combine combine);

}  // namespace assay::math
