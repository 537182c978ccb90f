// The special functions that integrals define, in f64.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// exp(-x^2) times the integral of exp(t^2) from 0 to x.
double dawson(double x);

// Ei(x); NaN for a negative argument.
double exponentialIntegral(double x);

// The integral of exp(i pi t^2 / 2) from 0 to x: Fresnel's C as the real part and S as the imaginary one.
Complex128 fresnel(double x);

// The integral of log(t) / (1 - t) from 1 to x, which is the dilogarithm of 1 - x.
double spence(double x);

}  // namespace assay::math
