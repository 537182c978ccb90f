// The reduction that makes tensors smaller.
#pragma once

#include "harness/reduce/extents.h"
#include "harness/reduce/search.h"

namespace assay {

// Lowers the other extents until a run finds no value to be smaller than planned.
void settlePlan(Extents& extents, const Specimen& specimen, const RunOptions& options);
void applyPlan(const Extents& extents, const Specimen& specimen, Candidate& candidate);

// Shrinks each dimension as far as the failure stays. Attributes, shape operands and types follow.
void shrinkDimensions(ReductionSearch& search);

}  // namespace assay
