// Where a cast from floats to integers is defined.
#pragma once

#include <algorithm>

#include "interpreter/value/convert.h"

namespace assay {

// Whether each float, less its fraction, is a value of the integer type.
inline bool fitsInteger(const Tensor& x, ElementType type) {
  const auto lowest = static_cast<double>(type.lowestInteger());
  const double end = static_cast<double>(type.highestInteger()) + 1;
  return std::ranges::all_of(toVector<double>(x),
                             [=](double value) { return value < end && (value >= lowest || value > lowest - 1); });
}

}  // namespace assay
