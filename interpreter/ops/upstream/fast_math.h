// The promises that an op on floats or complex numbers makes of its values.
#pragma once

#include "interpreter/exec/registry.h"
#include "interpreter/math/elementwise.h"

namespace assay::upstream {

// The operands must have one shape. Where an operand or a result breaks a `fastmath` flag, or leaves a type without
// infinities, the results are poison.
Kernel checked(OpView& op, const Kernel& kernel);
// The same. Without a promise to keep, the executor may go around the kernel.
Kernel checked(OpView& op, const math::Elementwise& function);

}  // namespace assay::upstream
