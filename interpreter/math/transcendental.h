// The commonest transcendentals, for floats of up to 32 bits. They are evaluated in f64 to about 1e-15, without
// branches or calls, so loops over them vectorise and give the same bits on every processor. Wider types go to the C
// library.
#pragma once

#include <bit>
#include <cmath>
#include <numbers>

#include "interpreter/math/elementwise.h"

namespace assay::math {
namespace narrow {

// The even and the odd terms are summed apart, so that their latencies overlap.
template <size_t N>
[[gnu::always_inline]] inline double polynomial(double x, const std::array<double, N>& coefficients) {
  std::array sums{coefficients[(N - 1) / 2 * 2], coefficients[N / 2 * 2 - 1]};
  const double square = x * x;
#pragma GCC unroll 32
  for (size_t done = 2; done < N; ++done) {
    const size_t power = N - 1 - done;
    sums[power % 2] = sums[power % 2] * square + coefficients[power];
  }
  return sums[0] + x * sums[1];
}

template <size_t N, class Term>
consteval std::array<double, N> series(Term term) {
  std::array<double, N> coefficients{};
  double factorial = 1;
  for (size_t n = 0; n < N; factorial *= static_cast<double>(++n))
    coefficients[n] = term(static_cast<double>(n), factorial, n % 2 == 0 ? 1.0 : -1.0);
  return coefficients;
}

// exp(x) is scale * (1 + excess), for an x of at most 700 in size.
struct Exponential {
  [[gnu::always_inline]] explicit Exponential(double x) {
    // Adding this rounds to a whole number, which is then in the low bits.
    constexpr double kShift = 0x1.8p52;
    constexpr double kLn2High = 0x1.62e42fee00000p-1;
    constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
    constexpr auto kSeries = series<12>([](double n, double factorial, double) { return 1 / (factorial * (n + 1)); });
    const double shifted = x * std::numbers::log2e + kShift;
    const double doublings = shifted - kShift;
    const double rest = x - doublings * kLn2High - doublings * kLn2Low;
    scale = std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
    excess = rest * polynomial(rest, kSeries);
  }

  double scale;
  double excess;
};

[[gnu::always_inline]] inline double exp(double x) {
  const Exponential parts(x);
  const double power = parts.scale + parts.scale * parts.excess;
  return x > 700 ? HUGE_VAL : x < -700 ? 0 : std::isnan(x) ? x : power;
}

[[gnu::always_inline]] inline double tanh(double x) {
  const Exponential parts(2 * std::abs(x));
  const double growth = parts.scale - 1 + parts.scale * parts.excess;
  const double magnitude = growth / (growth + 2);
  return std::isnan(x) ? x : std::copysign(std::abs(x) > 20 ? 1 : magnitude, x);
}

[[gnu::always_inline]] inline double logistic(double x) {
  const double decay = exp(-std::abs(x));
  return std::isnan(x) ? x : (x < 0 ? decay : 1) / (1 + decay);
}

// With x = 2^n * m and m near 1, log(m) is 2 * atanh((m - 1) / (m + 1)).
[[gnu::always_inline]] inline double log(double x) {
  constexpr auto kSeries = series<10>([](double n, double, double) { return 2 / (2 * n + 1); });
  constexpr auto kOne = std::bit_cast<uint64_t>(1.0);
  const auto bits = std::bit_cast<uint64_t>(x);
  const uint64_t biased = (bits + kOne - std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const double n = std::bit_cast<double>(biased | std::bit_cast<uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const auto m = std::bit_cast<double>(bits - (biased << 52) + kOne);
  const double ratio = (m - 1) / (m + 1);
  const double logarithm = n * std::numbers::ln2 + ratio * polynomial(ratio * ratio, kSeries);
  return x < 0 ? -double{NAN} : x == 0 ? -HUGE_VAL : x < HUGE_VAL ? logarithm : x;
}

// For an x that is not negative. The polynomial interpolates erfc(x) * exp(x^2) * (x + 2.75) at the 19 Chebyshev nodes
// of (1.5 x - 2.75) / (x + 2.75), which goes from -1 to 1 as x goes from 0 to 11.
[[gnu::always_inline]] inline double upperTail(double x) {
  constexpr std::array kInterpolant{
      1.25781470038731,       -0.8718059660688352,    0.44092703268697553,    -0.15324932916158074,
      0.02925680992188681,    0.0011075309727528032,  -0.0019440774299781993, 0.0001397160991396476,
      0.00013540831487665348, -1.3462465291389567e-5, -1.1856659530593904e-5, 5.392322689511976e-7,
      1.173934808438842e-6,   8.161956420007637e-8,   -1.0949601930256573e-7, -2.3859928377206638e-8,
      7.510881403666965e-9,   2.5937694517308714e-9,  -2.0935250238754155e-10};
  const double inverse = 1 / (x + 2.75);
  const Exponential parts(-x * x);
  const double scaled = inverse * polynomial((1.5 * x - 2.75) * inverse, kInterpolant);
  return x > 11 ? 0 : (parts.scale + parts.scale * parts.excess) * scaled;
}

[[gnu::always_inline]] inline double erfc(double x) {
  const double tail = upperTail(std::abs(x));
  return std::isnan(x) ? x : x < 0 ? 2 - tail : tail;
}

[[gnu::always_inline]] inline double erf(double x) {
  constexpr auto kSeries = series<11>([](double n, double factorial, double sign) {
    return 2 * std::numbers::inv_sqrtpi * sign / (factorial * (2 * n + 1));
  });
  const double near = x * polynomial(x * x, kSeries);
  const double far = std::copysign(1 - upperTail(std::abs(x)), x);
  return std::isnan(x) ? x : std::abs(x) < 0.5 ? near : far;
}

}  // namespace narrow

// A scalar function that takes the types which `wider` does, and leaves only the wider ones to it.
template <double (*Narrow)(double), class Wider>
struct ByWidth {
  template <class T>
    requires std::invocable<const Wider&, T>
  [[gnu::always_inline]] auto operator()(T x) const {
    if constexpr (std::same_as<T, float>) {
      return Narrow(x);
    } else {
      return wider(x);
    }
  }

  Wider wider;
};

template <double (*Narrow)(double), class Wider>
ByWidth<Narrow, Wider> byWidth(Wider wider) {
  return {wider};
}

// Out of line, so that no loop calls it for elements that do not need it.
double anyPower(double base, double exponent);

// NaN unless the exponent is 2 or 3. The square of a narrow float is exact in f64, so that its cube is rounded only
// once too.
[[gnu::always_inline]] inline double smallPower(float base, float exponent) {
  const double x = base;
  return x * x * (exponent == 2 ? 1 : exponent == 3 ? x : NAN);
}

template <Real T>
double realPower(T base, T exponent) {
  if constexpr (std::same_as<T, float>) {
    if (exponent == 2 || exponent == 3) return smallPower(base, exponent);
  }
  return anyPower(base, exponent);
}

// For real numbers of any width.
struct RealFunctions {
  Elementwise erf;
  Elementwise erfc;
  Elementwise exp;
  Elementwise log;
  Elementwise logistic;
  Elementwise tanh;
};
const RealFunctions& realFunctions();

}  // namespace assay::math
