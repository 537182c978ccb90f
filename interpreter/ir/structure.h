// What MLIR itself asks of a function: dominance, terminators, the types of calls and returns, and the verifier of each
// op of an upstream dialect.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

// Raises the first fault. A function that has none is looked at only once.
void verifyStructure(Function function);

// For a working copy of a verified program, whose changed types need not agree with each other.
void exemptFromVerification(const Module& module);
bool isExemptFromVerification(Function function);

}  // namespace assay::ir
