// The other bases that a decomposition may give. A `choice` of 0 leaves the usual vectors, marked as free. Any other
// turns each by a sign or a phase, mixes those that belong to one repeated value, and marks nothing.
#pragma once

#include "interpreter/math/decompose.h"

namespace assay::math {

Svd chooseBases(Svd svd, uint64_t choice);
HermitianEigen chooseBases(HermitianEigen eigen, uint64_t choice);
Qr chooseBases(Qr qr, uint64_t choice);

}  // namespace assay::math
