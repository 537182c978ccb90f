// The functions that an op names in its attributes, whatever it does with them.
#pragma once

#include "interpreter/ir/op.h"

namespace assay {

// Those that have a body.
std::vector<ir::Function> calleesOf(ir::Op op);

}  // namespace assay
