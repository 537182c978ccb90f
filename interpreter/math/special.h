// Special functions in f64. Arguments outside a function's domain give NaN.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

double logistic(double x);
// log(1 + exp(x)) and log(exp(x) + exp(y)), without overflow.
double softplus(double x);
double logAddExp(double x, double y);

double erfinv(double x);
// The quantile of the standard normal distribution.
double ndtri(double probability);

// log |gamma(x)|. Unlike std::lgamma it writes no global.
double lgamma(double x);
// NaN at the poles.
double digamma(double x);
double polygamma(double order, double x);
// Hurwitz's: the sum over n >= 0 of (q + n)^-x.
double zeta(double x, double q);

// The regularized incomplete gamma functions, lower and upper, and the derivative of the lower one by `a`.
double igamma(double a, double x);
double igammac(double a, double x);
double igammaDerivative(double a, double x);
// The derivative by `alpha` of a sample of Gamma(alpha, 1) whose quantile stays fixed.
double gammaSampleDerivative(double alpha, double sample);
// The regularized incomplete beta function.
double betainc(double a, double b, double x);

// The forms ending in `e` are scaled: I by exp(-|x|), and K by exp(x).
double besselI0(double x);
double besselI0e(double x);
double besselI1(double x);
double besselI1e(double x);
double besselJ0(double x);
double besselJ1(double x);
double besselK0(double x);
double besselK0e(double x);
double besselK1(double x);
double besselK1e(double x);
double besselY0(double x);
double besselY1(double x);

// These stay accurate near zero.
Complex128 log1p(Complex128 z);
Complex128 expm1(Complex128 z);
inline double log1p(double x) { return std::log1p(x); }
inline double expm1(double x) { return std::expm1(x); }
Complex128 logistic(Complex128 z);

}  // namespace assay::math
