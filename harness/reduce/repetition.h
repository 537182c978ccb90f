// The reductions that cut loops and datasets short.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

// Lowers each single integer that the number of rounds falls with, as far as the failure stays.
void lowerBounds(ReductionSearch& search);
// Gives a while loop the traced state of the latest round from which it still fails.
void startLoopsLater(ReductionSearch& search);
// Replaces a dataset by a list of the shortest run of its elements that still fails.
void cutDatasets(ReductionSearch& search);

}  // namespace assay
