// That AFTER refines BEFORE, in terms, and less all that goes without saying.
#pragma once

#include "harness/diff/proof/step_runner.h"
#include "harness/diff/proof/symbolic.h"

namespace assay::proof {

// Unless BEFORE meets one of the `assumed` hazards, AFTER meets none that is `due`, and its results refine BEFORE's.
struct Claim {
  // Of the results and of the hazards that are due.
  std::vector<Term> roots() const;

  std::vector<std::pair<Term, Term>> results;  // of BEFORE and of AFTER
  std::vector<Hazard> assumed;
  std::vector<Hazard> due;
  bool isGuess = false;  // as either execution is
};

// The functions must be pure, and take the same static types. Raises an error if terms cannot follow them.
Claim claimOf(ir::Function before, ir::Function after, Terms& terms, StepRunner& runner);

// The values of some input terms.
using Assignment = std::vector<std::pair<InputElement, uint64_t>>;
// Under which a claim may be false. None if it is true.
using Assignments = std::vector<Assignment>;

}  // namespace assay::proof
