// Chooses a shape for a value of which only the declaration is known.
#pragma once

#include <algorithm>

#include "interpreter/value/shape.h"

namespace assay {

// Each unknown dimension becomes `extent`. An unknown rank gives a scalar.
inline Shape concreteShape(const PartialShape& declared, int64_t extent) {
  Shape shape = declared.value_or(Shape{});
  std::ranges::replace(shape, kDynamic, extent);
  return shape;
}

}  // namespace assay
