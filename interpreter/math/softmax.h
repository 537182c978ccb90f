// Normalizations along the last axis of a float tensor, computed in f64 and rounded once.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Of beta * x. A row that has NaN or +infinity, or nothing but -infinity, gives NaN.
Tensor softmax(const Tensor& x, double beta = 1);
Tensor logSoftmax(const Tensor& x);

// x / (bias + alpha * the sum of the squares within `radius` of it) ^ beta.
struct LocalResponse {
  Tensor normalize(const Tensor& x) const;
  // With respect to x, given the gradient of the normalized `y`.
  Tensor gradient(const Tensor& x, const Tensor& y, const Tensor& yGradient) const;

  int64_t radius;
  double bias;
  double alpha;
  double beta;
};

}  // namespace assay::math
