// Checks on operands and results that ops of several families make.
#pragma once

#include <algorithm>

#include "interpreter/exec/op_view.h"
#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"

namespace assay::tf {

// Unlike an `Ints` parameter, this refuses a scalar. `what` names the operand in the error.
inline Ints integerVector(const Tensor& operand, std::string_view what) {
  math::requireRank(operand, 1, what);
  return integers(operand);
}

// The shape of the part of `x` that each of `indices` stands for, which must have its leading dimensions.
inline Shape shapePerIndex(const Tensor& x, const Tensor& indices, std::string_view what) {
  require(indices.rank() <= x.rank() && std::ranges::equal(indices.shape(), std::span(x.shape()).first(indices.rank())),
          what, " ", indices, " must have the leading dimensions of ", x);
  return {x.shape().begin() + indices.rank(), x.shape().end()};
}

// The number of results, which an attribute may repeat.
inline int64_t pieceCount(OpView& op, std::string_view attribute) {
  const auto count = static_cast<int64_t>(op.resultCount());
  verify(op.attr(attribute, count) == count, "'", attribute, "' must be the number of results, ", count);
  return count;
}

}  // namespace assay::tf
