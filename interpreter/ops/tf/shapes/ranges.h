// What tf.Range, tf.RaggedRange and tf.RangeDataset share.
#pragma once

#include "interpreter/value/convert.h"

namespace assay::tf {

// How many of start, start + step, ... lie before `limit`. The step is not zero.
template <Integer T>
uint64_t integerRangeLength(T start, T limit, T step) {
  if (step > 0 ? limit <= start : limit >= start) return 0;
  const uint64_t distance = step > 0 ? limit - start : start - limit;
  const uint64_t stride = step > 0 ? step : 0 - step;
  return (distance - 1) / stride + 1;
}

}  // namespace assay::tf
