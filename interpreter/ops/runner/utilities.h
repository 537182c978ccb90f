// The functions of MLIR's runner utilities, such as printMemrefF32, which a program declares and calls.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay::runner {

// The kernel of a call, if its callee has no body and is one of them. It is unsupported if it is declared with other
// types than the library's.
Kernel bindCall(OpView& op, ir::Function callee);

bool isUtility(ir::Function callee);

// What such a call adds to the facts of any call.
OpFacts factsOfCall(ir::Function callee);

}  // namespace assay::runner
