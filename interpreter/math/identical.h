// Compares single elements bit for bit.
#pragma once

#include <cstring>

#include "interpreter/value/tensor.h"

namespace assay::math {

// Of tensors of one element type, at row-major positions that they have.
inline bool areIdentical(const Tensor& a, int64_t atA, const Tensor& b, int64_t atB) {
  if (a.type().storage() == Storage::string) return a.elements<std::string>()[atA] == b.elements<std::string>()[atB];
  const int64_t width = a.type().bytes();
  return std::memcmp(static_cast<const std::byte*>(a.data()) + atA * width,
                     static_cast<const std::byte*>(b.data()) + atB * width, width) == 0;
}

}  // namespace assay::math
