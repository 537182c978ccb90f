// The reductions that make tensors smaller and plainer.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

// Equal extents shrink together, in inputs and constants. The other types follow from a run.
void shrinkDimensions(ReductionSearch& search);
// Makes an input or a constant all zeros, all ones or whole numbers, or halves a single integer.
void simplifyValues(ReductionSearch& search);

}  // namespace assay
