// The reduction that makes tensors smaller.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

// Shrinks each dimension as far as the failure stays. Attributes, shape operands and types follow.
void shrinkDimensions(ReductionSearch& search);

}  // namespace assay
