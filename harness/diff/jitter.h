// Moves values as another legal order of rounding might, to see how far that moves a program's results.
#pragma once

#include "harness/inputs/random.h"
#include "interpreter/value/tensor.h"

namespace assay {

struct Jitter {
  uint64_t seed = 0;          // 0 for a true run
  bool approximates = false;  // functions such as tanh err as an engine's may
};

// Rounds each float to a few bits less, up or down as its value and the seed decide. So equal values stay equal,
// a value that is only handed on moves once, and short ones such as 2.5 stay exact.
Tensor jitterFloats(const Tensor& x, uint64_t seed);

// The same for the real sum or difference of x and y, where a short element moves too if it was rounded.
Tensor jitterSum(const Tensor& sum, const Tensor& x, const Tensor& y, uint64_t seed);

// Moves about half of the elements by one step.
Tensor jitterQuantized(const Tensor& x, Random& random);

// Moves floats by up to one step of the 8-bit quantization that would cover them.
Tensor jitterActivations(const Tensor& x, Random& random);

}  // namespace assay
