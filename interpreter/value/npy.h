// NumPy's .npy format: versions 1 to 3, either byte order, C or Fortran order.
#pragma once

#include <string>
#include <string_view>

#include "interpreter/value/tensor.h"

namespace assay {

// Unicode strings become UTF-8. A type that NumPy saves as bare bytes (bfloat16, float8) is void16 or void8.
Tensor decodeNpy(std::string_view bytes);

// Strings are dtype S, quantized tensors their storage integers, and small floats bare bytes, as NumPy saves them.
std::string encodeNpy(const Tensor& tensor);

Tensor readNpy(const std::string& path);

}  // namespace assay
