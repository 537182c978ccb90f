// The integer arithmetic of quantized inference. Each rounding here is part of the definition of some op's result.
//
// A Qm number is an int16_t or int32_t with m integer bits, a sign bit, and the rest fraction. In Q0, 1 is the
// largest value.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>

namespace assay::math {

template <class T>
concept FixedPoint = std::same_as<T, int16_t> || std::same_as<T, int32_t>;

template <std::integral T>
constexpr T saturate(int64_t x) {
  return static_cast<T>(std::clamp<int64_t>(x, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// The product of a Qm and a Qn number in Q(m+n). Ties round up.
template <FixedPoint T>
constexpr T fixedProduct(T a, T b) {
  constexpr int kFraction = std::numeric_limits<T>::digits;
  return saturate<T>((int64_t{a} * b + (int64_t{1} << (kFraction - 1))) >> kFraction);
}

// x * 2^exponent, saturating. Ties round away from zero.
template <FixedPoint T>
constexpr T timesPowerOfTwo(T x, int exponent) {
  if (exponent >= 0) return saturate<T>(int64_t{x} << std::min(exponent, 31));
  const int shift = std::min(-exponent, 62);
  return static_cast<T>((int64_t{x} + (int64_t{1} << (shift - 1)) - (x < 0 ? 1 : 0)) >> shift);
}

// A real factor as significand * 2^exponent, the significand in Q0.
struct Multiplier {
  // The nearest one with a significand of at least a half. A factor below 2^-32 becomes zero.
  static Multiplier of(double real);

  Multiplier shifted(int bits) const { return {significand, exponent + bits}; }
  int16_t shortSignificand() const { return saturate<int16_t>((int64_t{significand} + (1 << 15)) >> 16); }

  // Rounds twice: after the product with the significand, and after the shift to the right. A shift to the left comes
  // first, and wraps.
  int32_t operator()(int32_t x) const {
    const auto raised = static_cast<int32_t>(int64_t{x} << std::clamp(exponent, 0, 32));
    return timesPowerOfTwo(fixedProduct(raised, significand), std::min(exponent, 0));
  }

  // For sums of up to 48 bits: multiplies by the short significand and rounds once, ties up.
  int32_t wide(int64_t x) const {
    const int shift = std::clamp(15 - exponent, 1, 62);
    const uint64_t product = static_cast<uint64_t>(x) * static_cast<uint64_t>(int64_t{shortSignificand()});
    return static_cast<int32_t>(static_cast<int64_t>(product + (uint64_t{1} << (shift - 1))) >> shift);
  }

  int32_t significand = 0;
  int exponent = 0;
};

// These take a number with `integerBits` integer bits and give Q0. The exponential is of x <= 0.
template <FixedPoint T>
T fixedExp(T x, int integerBits);
template <FixedPoint T>
T fixedLogistic(T x, int integerBits);
template <FixedPoint T>
T fixedTanh(T x, int integerBits);

// The natural logarithm of x >= 1, with `resultBits` integer bits.
int32_t fixedLog(int32_t x, int integerBits, int resultBits);

// 1 / x for x > 0.
Multiplier fixedReciprocal(int32_t x, int integerBits);

// 1 / sqrt(x) for an integer x. Below 1 it is 1.
Multiplier fixedInverseRoot(int32_t x);

// The logistic function and tanh in Q0, interpolated in one table. The argument counts units of 1 / (3 * 4096).
int16_t tabulatedLogistic(int32_t x);
int16_t tabulatedTanh(int32_t x);

// A function from int16 to int16, as 512 straight pieces.
class PiecewiseLinear {
 public:
  // The arguments from the lowest int16 to the highest stand for `low` to `high`, and the results for a range of
  // `resultSpan` around zero. Each knot is moved by half the error at the middle of the piece that it starts. All is
  // computed in T.
  template <std::floating_point T>
  PiecewiseLinear(const std::function<T(T)>& function, T low, T high, T resultSpan);

  int16_t operator()(int16_t x) const {
    const int piece = (x >> 7) + 256;
    const auto rise = static_cast<int16_t>(knots_[piece + 1] - knots_[piece]);
    return static_cast<int16_t>(knots_[piece] + ((rise * (x & 127) + 64) >> 7));
  }

 private:
  std::array<int16_t, 513> knots_{};
};

}  // namespace assay::math
