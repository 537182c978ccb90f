// The numbers that an element type has, as doubles.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay {

struct Interval {
  double low = 0;
  double high = 0;
};

// The integers of a type, or its floats short of those at which the next sum overflows.
Interval everydayRange(ElementType type);

// The nearest number that the type has.
double snapped(double x, ElementType type);
// The number after `x`, upward for a positive `direction`. Subnormal floats are passed over.
double neighbour(double x, ElementType type, double direction);

}  // namespace assay
