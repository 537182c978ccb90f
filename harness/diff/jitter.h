// Moves values as another legal order of rounding might, to see how far that moves a program's results.
#pragma once

#include "harness/inputs/random.h"
#include "interpreter/value/convert.h"

namespace assay {

// Rounds each float to `keptBits` of significand, or by default to a few less than it has, up or down as its value and
// the seed decide. So equal values stay equal, a value that is only handed on moves once, and short ones such as 2.5
// stay exact. The seeds 2n and 2n + 1 round each value opposite ways.
Tensor jitterFloats(const Tensor& x, uint64_t seed, int keptBits = 0);

// The same for the real sum or difference of x and y, where a short element moves too if it was rounded.
Tensor jitterSum(const Tensor& sum, const Tensor& x, const Tensor& y, uint64_t seed);

// The same for the result of a real function such as tanh or exp, where an element of size 0.5, 1 or 2 moves too.
// The function has settled there by rounding, unless the operand is 0, 1, -1 or infinite.
Tensor jitterFunction(const Tensor& result, const Tensor& operand, uint64_t seed);

// Moves each float as far, but by itself and however short it is.
Tensor loosenFloats(const Tensor& x, Random& random, bool mirrored);

// Moves about half of the elements by one step.
Tensor jitterQuantized(const Tensor& x, Random& random);

// Moves floats by up to one step of the 8-bit quantization that would cover them.
Tensor jitterActivations(const Tensor& x, Random& random);

// Changes each float, or each part of a complex number. `change` is called with a float or a double.
template <class Change>
Tensor changeParts(const Tensor& x, Change change) {
  const bool isDouble = x.type().component() == dtype::f64;
  Tensor parts = convert(x, x.type().is(kComplex) || isDouble ? x.type() : dtype::f32);
  const auto changeAll = [&]<class T>(T* first) {
    for (T& part : std::span(first, parts.byteSize() / sizeof(T))) part = change(part);
  };
  isDouble ? changeAll(static_cast<double*>(parts.mutableData())) : changeAll(static_cast<float*>(parts.mutableData()));
  return convert(parts, x.type());
}

}  // namespace assay
