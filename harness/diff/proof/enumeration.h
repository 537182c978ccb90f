// Runs two functions on every input that they can have.
#pragma once

#include "harness/diff/proof/proof.h"

namespace assay::proof {

struct Outcome {
  bool holds = false;
  std::vector<Tensors> suspects;  // inputs on which it may not, the likeliest first
};

// The functions must be pure, and take the same static types. Raises an error if the inputs are too many, or if a run
// leaves a doubt.
Outcome enumerateWhole(ir::Function before, ir::Function after, const ProofOptions& options);

}  // namespace assay::proof
