// The facts of an op in a program. ops/builtin.h asks the same of the ops that assay ships.
#pragma once

#include "interpreter/exec/facts.h"
#include "interpreter/ir/op.h"

namespace assay {

class Registry;

// Those of its row, with what its attributes and types add: a custom call has those of its target. An op that is
// unknown has none, and an ill-formed one only those of its row.
OpFacts factsOf(const Registry& registry, ir::Op op);

// The func.func that a call names. None for any other op, or if there is no such function.
ir::Function calleeOf(const Registry& registry, ir::Op op);

// The op's operands that are in the set.
std::vector<ir::Value> operandsIn(OperandSet set, ir::Op op);

// The value that `content` points to, if the op has it.
ir::Value contentOf(OpFacts::Content content, ir::Op op);

}  // namespace assay
