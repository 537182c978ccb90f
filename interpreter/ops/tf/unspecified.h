// For ops that do not promise their results.
#pragma once

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay::tf {

// An op that orders elements has no place for a NaN.
inline bool hasNaN(const Tensor& x) {
  return x.type().is(kReal) && std::ranges::any_of(toVector<double>(x), [](double value) { return std::isnan(value); });
}

// 1 where `x` is NaN, and 0 elsewhere.
inline Tensor nanFlags(const Tensor& x) {
  std::vector<double> flags = toVector<double>(x);
  for (double& flag : flags) flag = std::isnan(flag) ? 1 : 0;
  return fromVector(dtype::f32, x.shape(), flags);
}

// Stands in for elements that the engine leaves unwritten, or that only a real runtime knows.
inline Tensor unspecifiedZeros(ElementType type, Shape shape) {
  Tensor zeros(type, std::move(shape));
  if (zeros.size() > 0) zeros.markUnspecified();
  return zeros;
}

}  // namespace assay::tf
