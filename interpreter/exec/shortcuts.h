// What a binder can tell the executor about an op, so that on plain scalars its kernel need not be called.
#pragma once

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"

namespace assay {

// The kernel of an op that always gives this value.
Kernel giving(const OpView& op, Tensor value);

// The op gives back its one operand whenever that already has the result's type.
void declareIdentity(const OpView& op);

}  // namespace assay
