// Every op that assay ships.
#pragma once

#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/registry.h"

namespace assay {

const Registry& builtinOps();

// The questions of exec/op_facts.h, asked of these ops.
OpFacts factsOf(ir::Op op);
ir::Function calleeOf(ir::Op op);

}  // namespace assay
