// Runs a function on terms: along both sides of each branch, and into the functions that it calls.
#pragma once

#include <set>

#include "harness/diff/proof/step_runner.h"
#include "harness/diff/proof/symbolic.h"

namespace assay::proof {

struct Execution {
  Symbolics results;
  std::set<Hazard> hazards;
};

// The function must be pure. Raises an error at any op that terms cannot follow exactly.
Execution execute(ir::Function function, Symbolics arguments, Terms& terms, StepRunner& runner);

}  // namespace assay::proof
