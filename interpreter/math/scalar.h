// Arithmetic on single numbers that C++ lacks or leaves undefined. Integers wrap, and no divisor may be an integer
// zero.
#pragma once

#include <cmath>
#include <limits>

#include "interpreter/value/convert.h"

namespace assay::math {

template <Integer T>
T integerPower(T base, uint64_t exponent) {
  uint64_t power = 1;
  for (auto square = static_cast<uint64_t>(base); exponent != 0; exponent >>= 1, square *= square) {
    if ((exponent & 1) != 0) power *= square;
  }
  return static_cast<T>(power);
}

// Toward zero. The lowest value over -1 wraps to itself.
template <Integer T>
T truncatedQuotient(T x, T y) {
  return std::is_signed_v<T> && y == static_cast<T>(-1) ? static_cast<T>(0 - static_cast<uint64_t>(x)) : x / y;
}

// With the sign of the dividend.
template <Integer T>
T truncatedRemainder(T x, T y) {
  return std::is_signed_v<T> && y == static_cast<T>(-1) ? 0 : x % y;
}
template <Real T>
T truncatedRemainder(T x, T y) {
  return std::fmod(x, y);
}

template <Integer T>
T floorQuotient(T x, T y) {
  return truncatedQuotient(x, y) - (truncatedRemainder(x, y) != 0 && (x > 0) != (y > 0) ? 1 : 0);
}

template <Integer T>
T ceilingQuotient(T x, T y) {
  return truncatedQuotient(x, y) + (truncatedRemainder(x, y) != 0 && (x > 0) == (y > 0) ? 1 : 0);
}

// With the sign of the divisor.
template <Ordered T>
T floorRemainder(T x, T y) {
  const T remainder = truncatedRemainder(x, y);
  return remainder != 0 && (remainder > 0) != (y > 0) ? remainder + y : remainder;
}

// IEEE 754's: NaN if either is, and -0 counts as less than +0.
template <Ordered T>
T maximum(T x, T y) {
  if constexpr (Real<T>) {
    if (std::isnan(x) || (x == y && std::signbit(y))) return x;
  }
  return x > y ? x : y;
}

template <Ordered T>
T minimum(T x, T y) {
  if constexpr (Real<T>) {
    if (std::isnan(x) || (x == y && std::signbit(x))) return x;
  }
  return x < y ? x : y;
}

// The low bits of an integer, read as unsigned and as signed.
inline uint64_t zeroExtended(uint64_t x, int bits) { return x << (64 - bits) >> (64 - bits); }
inline int64_t signExtended(uint64_t x, int bits) { return static_cast<int64_t>(x << (64 - bits)) >> (64 - bits); }

}  // namespace assay::math
