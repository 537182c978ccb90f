// What MLIR itself asks of a function: dominance, terminators, the types of calls and returns, and the verifier of each
// op of an upstream dialect.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

enum class Strictness : uint8_t {
  // A func.call may declare a result unranked where its callee gives the shape, as in a model whose branches were
  // turned
  // into regions. No value depends on that.
  toRun,
  // For what a pass is given or gives.
  asMlir,
};

// Raises the first fault. A function that has none is looked at only once.
void verifyStructure(Function function, Strictness strictness);

// For a working copy of a verified program, whose changed types need not agree with each other.
void exemptFromVerification(const Module& module);
bool isExemptFromVerification(Function function);

}  // namespace assay::ir
