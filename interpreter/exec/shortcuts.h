// What a binder can tell the executor about an op, so that on plain scalars its kernel need not be called.
#pragma once

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"

namespace assay {
namespace math {
class Elementwise;
}

// The kernel of an op that always gives this value.
Kernel giving(const OpView& op, Tensor value);

// The op gives back its one operand whenever that already has the result's type.
void declareIdentity(const OpView& op);

// The op applies this function, which its kernel keeps alive, to operands of one type.
void declareElementwise(const OpView& op, const math::Elementwise& function);

// For a binder that makes its kernel from those of other ops, whose binders may have declared one of the above.
void withdrawShortcut(const OpView& op);

}  // namespace assay
