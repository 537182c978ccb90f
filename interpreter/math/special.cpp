#include "interpreter/math/special.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <unsupported/Eigen/SpecialFunctions>

#include "interpreter/value/error.h"

namespace assay::math {
namespace {

// Eigen stops the incomplete gamma function's series after 2,000 terms, which are too few near a large `a`.
double convergent(double a, double x) {
  constexpr double kLargest = 1e5;
  if (a > kLargest && std::abs(x - a) < std::min(a / 100, 40 * std::sqrt(a)))
    unsupported("the incomplete gamma function is not implemented near an order above ", kLargest);
  return a;
}

}  // namespace

double logistic(double x) {
  const double decay = std::exp(-std::abs(x));
  return (x < 0 ? decay : 1) / (1 + decay);
}

double softplus(double x) { return logAddExp(x, 0); }

double logAddExp(double x, double y) {
  if (x == y) return x + std::numbers::ln2;  // equal infinities have no difference
  return (x > y ? x : y) + std::log1p(std::exp(-std::abs(x - y)));
}

double erfinv(double x) {
  const double magnitude = std::abs(x);
  double root = -ndtri((1 - magnitude) / 2) / std::numbers::sqrt2;
  // 1 - magnitude has lost the low digits of a small argument, which one Newton step restores.
  if (magnitude < 0.5) root -= (std::erf(root) - magnitude) * std::exp(root * root) / (2 * std::numbers::inv_sqrtpi);
  return std::copysign(root, x);
}

double ndtri(double probability) {
  if (probability == 0) return -std::numeric_limits<double>::infinity();
  if (probability == 1) return std::numeric_limits<double>::infinity();
  return probability > 0 && probability < 1 ? Eigen::numext::ndtri(probability) : std::nan("");
}

double lgamma(double x) { return Eigen::numext::lgamma(x); }
double digamma(double x) { return Eigen::numext::digamma(x); }

double polygamma(double order, double x) {
  if (order < 0 || order != std::floor(order)) return std::nan("");
  if (order == 0) return digamma(x);
  return std::pow(-1, order + 1) * std::tgamma(order + 1) * zeta(order + 1, x);
}

double zeta(double x, double q) {
  // Eigen adds one term for each step from q up to 9.
  constexpr double kLowestOffset = -1e7;
  if (q < kLowestOffset && q != std::floor(q) && x > 1 && x == std::floor(x)) {
    unsupported("the zeta function is not implemented for offsets below ", kLowestOffset);
  }
  // Where every term is zero, Eigen's bound on the rest of them is NaN.
  if (x > 1 && q > 1 && std::pow(q, -x) == 0) return std::pow(q, 1 - x) / (x - 1);
  // At a pole Eigen asks whether x is even by making it an integer.
  if (x >= 0x1p63 && q <= 0 && q == std::floor(q)) return std::numeric_limits<double>::infinity();
  return Eigen::numext::zeta(x, q);
}

double igamma(double a, double x) { return Eigen::numext::igamma(convergent(a, x), x); }
double igammac(double a, double x) { return Eigen::numext::igammac(convergent(a, x), x); }
double igammaDerivative(double a, double x) { return Eigen::numext::igamma_der_a(convergent(a, x), x); }
double gammaSampleDerivative(double alpha, double sample) {
  return Eigen::numext::gamma_sample_der_alpha(convergent(alpha, sample), sample);
}
double betainc(double a, double b, double x) { return Eigen::numext::betainc(a, b, x); }

double besselI0(double x) { return Eigen::numext::bessel_i0(x); }
double besselI0e(double x) { return Eigen::numext::bessel_i0e(x); }
double besselI1(double x) { return Eigen::numext::bessel_i1(x); }
double besselI1e(double x) { return Eigen::numext::bessel_i1e(x); }
double besselJ0(double x) { return Eigen::numext::bessel_j0(x); }
double besselJ1(double x) { return Eigen::numext::bessel_j1(x); }
double besselK0(double x) { return Eigen::numext::bessel_k0(x); }
double besselK0e(double x) { return Eigen::numext::bessel_k0e(x); }
double besselK1(double x) { return Eigen::numext::bessel_k1(x); }
double besselK1e(double x) { return Eigen::numext::bessel_k1e(x); }
double besselY0(double x) { return Eigen::numext::bessel_y0(x); }
double besselY1(double x) { return Eigen::numext::bessel_y1(x); }

Complex128 log1p(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (std::abs(z) < 0.5) return {std::log1p(x * (2 + x) + y * y) / 2, std::atan2(y, 1 + x)};
  return std::log(Complex128(1 + x, y));
}

Complex128 expm1(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (!(std::abs(x) < 1)) return std::exp(z) - 1.0;
  const double halfSine = std::sin(y / 2);
  return {std::expm1(x) * std::cos(y) - 2 * halfSine * halfSine, std::exp(x) * std::sin(y)};
}

Complex128 logistic(Complex128 z) { return 1.0 / (1.0 + std::exp(-z)); }

}  // namespace assay::math
