// Runs a function on terms: along both sides of each branch, and into the functions that it calls.
#pragma once

#include <set>

#include "harness/diff/proof/step_runner.h"
#include "harness/diff/proof/symbolic.h"

namespace assay::proof {

struct Execution {
  Symbolics results;
  std::set<Hazard> hazards;
  // It took one order for a reduction whose body may depend on the order. Its terms can refute, but not prove.
  bool isGuess = false;
};

// The function must be pure. Raises an error at any op that terms cannot follow.
Execution execute(ir::Function function, Symbolics arguments, Terms& terms, StepRunner& runner);

}  // namespace assay::proof
