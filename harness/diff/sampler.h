// Runs the given inputs and those that an explorer chooses, tries a proof, and hands all trials to the verdict.
#pragma once

#include "harness/diff/compare.h"

namespace assay {

// Both functions are well-formed, and their signatures line up.
Comparison sample(ir::Function before, ir::Function after, const CompareOptions& options, ModuleCache& cache);

}  // namespace assay
