// The reduction that makes tensors plainer.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

// Makes an input or a constant all zeros, all ones or whole numbers.
void simplifyValues(ReductionSearch& search);

}  // namespace assay
