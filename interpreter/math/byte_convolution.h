// The fast path of convolveQuantized, for operands and results of one byte. No tensor of wider elements is made.
#pragma once

#include "interpreter/math/convolution_plan.h"
#include "interpreter/math/requantize.h"

namespace assay::math {

// No value if the types, zero points or factors are not of the usual kind.
Tensor convolveBytes(const Tensor& input, const Tensor& filter, const ConvolutionPlan& plan,
                     const Requantization& requantization);

}  // namespace assay::math
