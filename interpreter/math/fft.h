// Discrete Fourier transforms over the last axes of a tensor, computed in f64 and rounded once.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Over the last `rank` axes of a complex tensor. The inverse divides by the number of elements transformed.
Tensor fft(const Tensor& x, int64_t rank);
Tensor inverseFft(const Tensor& x, int64_t rank);

// The last axes are cut or filled with zeros to `lengths`. The very last keeps length / 2 + 1 frequencies, or none if
// its length is 0. `result` is a complex type.
Tensor realFft(const Tensor& x, const Ints& lengths, ElementType result);

// From as many frequencies as realFft gives, cut or filled likewise, to a real type.
Tensor inverseRealFft(const Tensor& x, const Ints& lengths, ElementType result);

}  // namespace assay::math
