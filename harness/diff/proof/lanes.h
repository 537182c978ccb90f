// Tests a claim under every assignment at once: each is a lane of the large tensors that the ops' kernels run on.
#pragma once

#include "harness/diff/proof/claim.h"

namespace assay::proof {

// Nothing if they are too many, or if a kernel leaves a doubt.
std::optional<Assignments> enumerateLanes(const Claim& claim, const Terms& terms, StepRunner& runner, bool finiteOnly);

}  // namespace assay::proof
