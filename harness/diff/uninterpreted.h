// Ops that nothing defines, as deterministic functions of their names, attributes and operands.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay {

// The built-in ops, every unknown op without regions in the function's module, and calls of functions without a body.
Registry withUninterpretedOps(ir::Function function);

bool isUninterpreted(ir::Op op);
// That of the op, or of the function that it calls.
std::string uninterpretedName(ir::Op op);

// The same for two calls that give the same results.
uint64_t callDigest(ir::Op op, std::span<const Tensor* const> operands);

}  // namespace assay
