// An elementwise function on scalars of one type, for which all choices have been made. A *word* holds such a scalar:
// an integer extended to 64 bits, or any other in its low bits.
#pragma once

#include <cstring>

#include "interpreter/value/tensor.h"

namespace assay::math {

struct Width {
  int bits;
};

// Keeps the low bits of a word, and extends them to a whole one.
struct Extension {
  Extension() = default;
  explicit Extension(ElementType type)
      : mask(~uint64_t{0} >> (64 - (type.is(kInteger) ? type.bits() : 8 * type.bytes()))),
        sign(type.is(kSigned) ? uint64_t{1} << (type.bits() - 1) : 0) {}

  uint64_t operator()(uint64_t word) const { return ((word & mask) ^ sign) - sign; }

  uint64_t mask = ~uint64_t{0};
  uint64_t sign = 0;
};

// Of an inline scalar. Only those of its type's bytes count.
inline uint64_t bitsOf(const Tensor& scalar) {
  uint64_t bits = 0;
  std::memcpy(&bits, scalar.data(), sizeof(bits));
  return bits;
}

inline void setBits(Tensor& scalar, uint64_t bits) { std::memcpy(scalar.mutableData(), &bits, sizeof(bits)); }

struct WordFunction {
  // A unary function ignores `y`.
  using Call = uint64_t (*)(const void* function, uint64_t x, uint64_t y, Width);

  uint64_t operator()(uint64_t x, uint64_t y) const { return wrap(call(function, x, y, width)); }
  // The operands and the result are inline scalars of their types.
  void operator()(const Tensor& x, const Tensor& y, Tensor& result) const {
    setBits(result, (*this)(widen(bitsOf(x)), widen(bitsOf(y))));
  }

  ElementType operandType;
  ElementType resultType;
  Extension widen;
  Extension wrap;
  Call call = nullptr;
  const void* function = nullptr;
  Width width{};
};

}  // namespace assay::math
