// Finds which result elements depend on marked ones by running the op's own kernel on a mask of zeros and ones, held in
// the data's own element type. This serves Flow::movement, Flow::accumulation and Flow::contraction.
#pragma once

#include "interpreter/exec/flows.h"

namespace assay {

void probeMarks(const Flowing& run);

}  // namespace assay
