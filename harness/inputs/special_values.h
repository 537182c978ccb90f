// The floats that real data does not hold.
#pragma once

#include <cmath>
#include <span>

#include "interpreter/value/tensor.h"

namespace assay {

// A finite number whose square is out of the type's range. No small f16 is, and no float of 8 bits.
bool isExtreme(double x, ElementType type);
inline bool isNotFinite(double x, ElementType /*type*/) { return !std::isfinite(x); }
// Either of those, or -0.
bool isSpecial(double x, ElementType type);

// Whether a real or imaginary part of a float passes the test.
bool holds(const Tensor& x, bool (*test)(double, ElementType));
// Whether it has elements, and no number among them.
bool isAllNaN(const Tensor& x);
bool areFinite(std::span<const Tensor* const> values);
bool holdsSpecial(const Tensors& values);

}  // namespace assay
