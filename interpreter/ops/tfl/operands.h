// Operands that steer an op. Where TensorFlow wants a scalar, TFLite takes one element in any shape.
#pragma once

#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"

namespace assay::tfl {

// `what` names the operand, as in "axis".
inline Tensor soleElement(const Tensor& operand, std::string_view what) {
  require(operand.size() == 1, "needs one ", what, ", got ", operand);
  return operand.reshaped({});
}

inline int64_t soleInteger(const Tensor& operand, std::string_view what) {
  return scalarInteger(soleElement(operand, what));
}

// Counted from the front.
inline int64_t soleAxis(const Tensor& operand, int64_t rank) {
  return math::wrapAxis(soleInteger(operand, "axis"), rank);
}

}  // namespace assay::tfl
