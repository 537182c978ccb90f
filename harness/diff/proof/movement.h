// Finds where an op that only moves elements puts them, by running its kernel.
#pragma once

#include "harness/diff/proof/step_runner.h"
#include "harness/diff/proof/symbolic.h"

namespace assay::proof {

struct Moved {
  Symbolics results;
  std::vector<Term> indices;  // that depend on the inputs
  Term fails;                 // for those
};

// For an op with Flow::movement. Only its data and a few indices may depend on the inputs: else it raises an error.
Moved moveElements(Step& step, const OpFacts& facts, const Symbolics& operands, Terms& terms, StepRunner& runner);

}  // namespace assay::proof
