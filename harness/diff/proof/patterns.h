// Elements as their bits, which is how a proof counts and compares them.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::proof {

// The low bits of each hold one element, and the others are zero.
using Patterns = std::vector<uint64_t>;

// Booleans, integers and floats of up to 64 bits, and quantized numbers whose scale does not depend on their position.
bool hasPatterns(ElementType type);

Patterns patternsOf(const Tensor& x);
Tensor fromPatterns(ElementType type, Shape shape, const Patterns& patterns);
Tensor ones(ElementType type, const Shape& shape);

// Whether it may be an input: its quantized numbers are within their range, and on request its floats are finite.
bool isAdmitted(const Tensor& x, bool finiteOnly);
// All that are admitted of a narrow type.
Patterns everyPattern(ElementType type, bool finiteOnly);

}  // namespace assay::proof
