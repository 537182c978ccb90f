// The reduction that takes the branches that ran in graphs and in functions of several blocks.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

// Such a function becomes one block of the ops that its first call ran. So a short loop is unrolled.
void takePaths(ReductionSearch& search);

}  // namespace assay
