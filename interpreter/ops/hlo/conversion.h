// Rounding to a float format that is given by its widths.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::hlo {

// Ties go to even. What is too large becomes infinite, and what would be subnormal in a narrower exponent becomes zero.
Tensor reducePrecision(const Tensor& x, int64_t exponentBits, int64_t mantissaBits);

}  // namespace assay::hlo
