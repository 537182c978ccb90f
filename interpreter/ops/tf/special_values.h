// Finds the values on which an op that compares elements promises nothing.
#pragma once

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay::tf {

inline bool hasNaN(const Tensor& x) {
  return x.type().is(kReal) && std::ranges::any_of(toVector<double>(x), [](double value) { return std::isnan(value); });
}

}  // namespace assay::tf
