// Finds which integers a reduction or a contraction combines, by running its kernel.
#pragma once

#include "harness/diff/proof/step_runner.h"
#include "harness/diff/proof/symbolic.h"

namespace assay::proof {

// Both raise an error unless the data and the one result have one type of integers or booleans, and no other operand
// depends on the inputs.

// For an op that combines elements of operand 0 by the operation.
Symbolic foldElements(Step& step, Operation operation, const Symbolics& operands, Terms& terms, StepRunner& runner);
// For an op with Flow::contraction whose factors are operands 0 and 1.
Symbolic contractElements(Step& step, const Symbolics& operands, Terms& terms, StepRunner& runner);

}  // namespace assay::proof
