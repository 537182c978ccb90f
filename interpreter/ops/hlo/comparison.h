// What stablehlo.compare means, for the op itself and for the ops that order elements.
#pragma once

#include "interpreter/ir/op.h"

namespace assay::hlo {

struct Comparison {
  enum class Direction : uint8_t { eq, ne, ge, gt, le, lt };

  // From the attributes of a compare op.
  explicit Comparison(ir::Op op);

  // The operands have one element type, and broadcast together.
  Tensor operator()(const Tensor& x, const Tensor& y) const;

  Direction direction;
  bool totalOrder;
};

// Integers that are ordered as IEEE 754's total order has the floats. Other elements are returned as they are.
Tensor totalOrderKeys(const Tensor& x);

}  // namespace assay::hlo
