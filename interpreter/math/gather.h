// Reads and writes the slices of a tensor that indices name. An index out of range is a run-time error unless the
// caller asks to skip it.
#pragma once

#include <span>

#include "interpreter/value/tensor.h"

namespace assay::math {

// How an update meets the value that is there. The result is rounded to the element type after each update, and `min`
// and `max` keep the value unless the update compares beyond it. Strings can be replaced and added (joined).
enum class Combine : uint8_t { replace, add, subtract, multiply, divide, min, max };

enum class BadIndex : uint8_t { fail, skip };

// The result has the shape x[:axis] + indices[batchRank:] + x[axis + 1:]. The first `batchRank` axes of both operands
// pair up. A negative `axis` counts from the end of `x`, and a negative `batchRank` from the end of `indices`.
Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis = 0, int64_t batchRank = 0);

// Each innermost vector of `indices` indexes the leading axes of `x`. A skipped one gives zeros.
Tensor gatherNd(const Tensor& x, const Tensor& indices, BadIndex policy = BadIndex::fail);

// Sees both tensors as rows of `length` elements, and combines row i of `updates` into row rows[i] of `x`, in order.
// Negative rows are skipped. Like the two that follow, it works in place for a sole owner.
Tensor scatterRows(Tensor x, std::span<const int64_t> rows, const Tensor& updates, int64_t length, Combine combine);

// The reverse of gather along the first axis. `updates` has the shape indices + x[1:], or is a scalar.
Tensor scatter(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine);

// The reverse of gatherNd.
Tensor scatterNd(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine,
                 BadIndex policy = BadIndex::fail);

// The indices of the nonzero elements in row-major order, as the rows of an i64 matrix.
Tensor nonzeroIndices(const Tensor& x);

}  // namespace assay::math
