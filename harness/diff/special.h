// The floats that real data does not hold, and what the IR and the dialects leave open about them.
#pragma once

#include <cmath>

#include "interpreter/exec/facts.h"
#include "interpreter/ir/op.h"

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

// What an op need not do as IEEE 754 does.
struct Licence {
  // The operands for which nothing is promised, if the program's inputs are special.
  enum class Range : uint8_t {
    none,
    hugeTerms,  // it sums, and another order may overflow elsewhere
    extremes,   // it multiplies in a chain or in a sum, and the same holds
    specials,
  };

  explicit Licence(ir::Op op, const OpFacts& facts);

  Range range = Range::none;
  bool flushesSubnormals = false;
  bool losesZeroSign = false;
};

}  // namespace assay
