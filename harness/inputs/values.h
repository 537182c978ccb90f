// Fills tensors with generated elements.
#pragma once

#include "harness/inputs/random.h"
#include "interpreter/value/tensor.h"

namespace assay {

enum class Flavor : uint8_t {
  ordinary,  // small numbers of both signs; words and sentences
  tame,      // floats in (0, 1), the integers 0 and 1, numerals: what most ops accept
  hostile,   // ties, zeros, halves, integer limits, indices out of range, quantization boundaries, odd strings
  special,   // hostile, and NaN, infinities, negative zero and the largest and smallest floats
};

Tensor drawTensor(ElementType type, const Shape& shape, Flavor flavor, Random& random);

}  // namespace assay
