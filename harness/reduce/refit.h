// The ops whose attributes, shape operands or result types say what shape they make, and how they follow a plan.
#pragma once

#include "harness/reduce/extents.h"

namespace assay {

// Whether only its result type says what shape the op makes.
bool readsResultType(ir::Op op);

// Whether the op's result can be smaller while its operands stay as large as they are.
bool choosesShape(ir::Op op, const Specimen& specimen);

// Lowers the extents around the op that a run could not derive: a slice fits its operand, and a reshape keeps its size.
void constrain(ir::Op op, Extents& extents);

// Gives the op the attributes and constant operands with which it makes its planned shape.
void refit(ir::Op op, const Extents& extents, const Specimen& specimen, Candidate& candidate);

}  // namespace assay
