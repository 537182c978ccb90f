// The constant op that every dialect has.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay {

// Gives the `value` attribute. Storage integers take the quantized type of the result.
Kernel constantOp(OpView& op);

}  // namespace assay
