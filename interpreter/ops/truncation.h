// Where a cast from floats to integers is defined.
#pragma once

#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay {

// `result` is `x` in another type. Marks each integer there whose float, less its fraction, is no value of that type.
inline Tensor markingOverflows(Tensor result, const Tensor& x) {
  const ElementType type = result.type();
  if (!x.type().is(kInexact) || type.is(kInexact | kBoolean | kQuantized)) return result;
  const auto lowest = static_cast<double>(type.lowestInteger());
  const double end = static_cast<double>(type.highestInteger()) + 1;
  const std::vector<double> values = toVector<double>(x);
  markWhere(result, Mark::free,
            [&](int64_t at) { return !(values[at] < end && (values[at] >= lowest || values[at] > lowest - 1)); });
  return result;
}

}  // namespace assay
