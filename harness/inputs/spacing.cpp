#include "harness/inputs/spacing.h"

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay {

Interval everydayRange(ElementType type) {
  if (type.is(kBoolean)) return {0, 1};
  if (type.is(kQuantized))
    return {static_cast<double>(type.quantization().min), static_cast<double>(type.quantization().max)};
  if (!type.is(kInexact))
    return {static_cast<double>(type.lowestInteger()), static_cast<double>(type.highestInteger())};
  const double largest = type.largestFinite() / (type.component().bits() <= 8 ? 1 : 8);
  return {-largest, largest};
}

double snapped(double x, ElementType type) {
  return type.is(kInexact) ? elementAt<double>(fromScalar(type.component(), x), 0) + 0.0 : std::round(x) + 0.0;
}

double neighbour(double x, ElementType type, double direction) {
  if (!type.is(kInexact)) return x + std::copysign(1, direction);
  // This is between 0.6 and 1.2 units in the last place, wherever x lies between two powers of two.
  const double step = std::max(std::ldexp(1.2 * std::abs(x), -type.precision()), type.smallestNormal());
  return snapped(x + std::copysign(step, direction), type);
}

}  // namespace assay
