// Decides for every input at once whether AFTER refines BEFORE, where that is cheap. See docs/design/proofs.md.
#pragma once

#include "interpreter/exec/context.h"

namespace assay {

struct ProofOptions {
  RunOptions run;
  bool finiteOnly = false;  // inputs that hold NaN or an infinity do not count
};

// Judges one input in the ordinary way, and tells whether that gave a finding.
using Confirm = std::function<bool(const Tensors& inputs)>;

enum class Proof : uint8_t {
  unknown,
  proved,
  refuted,  // by the last input that was given to Confirm
};

// Both functions must be well formed. Raises a limit error if it is cancelled.
Proof prove(ir::Function before, ir::Function after, const ProofOptions& options, const Confirm& confirm);

}  // namespace assay
