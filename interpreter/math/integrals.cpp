#include "interpreter/math/integrals.h"

#include <cmath>
#include <numbers>

namespace assay::math {
namespace {

using std::numbers::pi;

// Enough for each series and continued fraction to converge where it is used.
constexpr int kTerms = 160;

// The integral of exp(c t^2) from 0 to x, by its power series.
template <class T>
T gaussianSeries(T c, double x) {
  T sum = 0;
  T term = x;
  for (int n = 0; n < kTerms; ++n) {
    sum += term / (2.0 * n + 1);
    term *= c * (x * x / (n + 1));
  }
  return sum;
}

// The sum of n! / x^n or of (2n - 1)!! / x^n for a `step` of 1 or 2, cut where its terms are still shrinking.
double asymptoticSeries(double x, int step) {
  constexpr int kShrinkingTerms = 40;
  double sum = 1;
  for (int n = kShrinkingTerms; n > 0; --n) sum = 1 + sum * (step * (n - 1) + 1) / x;
  return sum;
}

// For |x| <= 1/2.
double dilogarithm(double x) {
  double sum = 0;
  for (int n = kTerms; n > 0; --n) sum = x * (sum + 1.0 / (n * n));
  return sum;
}

}  // namespace

double dawson(double x) {
  if (std::abs(x) < 6.5) return std::exp(-x * x) * gaussianSeries(1.0, x);
  return asymptoticSeries(2 * x * x, 2) / 2 / x;
}

double exponentialIntegral(double x) {
  if (x > 42) return std::exp(x) / x * asymptoticSeries(x, 1);
  double sum = 0;
  double term = 1;
  for (int n = 1; n < kTerms; ++n) {
    term *= x / n;
    sum += term / n;
  }
  return std::numbers::egamma + std::log(x) + sum;
}

Complex128 fresnel(double x) {
  if (x < 0) return -fresnel(-x);
  if (x < 1.5) return gaussianSeries(Complex128(0, pi / 2), x);
  const Complex128 limit(0.5, 0.5);
  if (x > 1e17) return limit;
  // What is left of the integral is a complementary error function, which has Laplace's continued fraction.
  const Complex128 z = Complex128(x, -x) * (std::sqrt(pi) / 2);
  Complex128 fraction = z;
  for (int n = kTerms; n > 0; --n) fraction = z + n / 2.0 / fraction;
  return limit * (1.0 - std::polar(std::numbers::inv_sqrtpi, pi / 2 * std::fmod(x * x, 4)) / fraction);
}

double spence(double x) {
  if (x < 0 || std::isinf(x)) return std::nan("");
  if (x == 0) return pi * pi / 6;
  if (x < 0.5) return pi * pi / 6 - std::log(x) * std::log1p(-x) - dilogarithm(x);
  if (x > 1) return -spence(1 / x) - std::log(x) * std::log(x) / 2;
  return dilogarithm(1 - x);
}

}  // namespace assay::math
