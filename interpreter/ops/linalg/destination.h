// `linalg` ops take tensors and give new ones, or take memrefs and write to their outputs.
#pragma once

#include "interpreter/exec/facts.h"
#include "interpreter/ir/op.h"

namespace assay::linalg {

// What an op's facts gain when it takes memrefs.
inline OpFacts factsOnBuffers(ir::Op op) {
  for (const ir::Value operand : op.operands()) {
    if (operand.type().form == Type::Form::buffer) return Fact::buffer | Fact::writes;
  }
  return {};
}

}  // namespace assay::linalg
