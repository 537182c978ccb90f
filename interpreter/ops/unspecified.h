// Hands the mark of an unspecified value on, as from a condition to the results that it chose.
#pragma once

#include <algorithm>

#include "interpreter/value/tensor.h"

namespace assay {

inline Tensors markedIf(bool unspecified, Tensors values) {
  if (unspecified) std::ranges::for_each(values, &Tensor::markUnspecified);
  return values;
}

}  // namespace assay
