// The printed form of values: MLIR literals that read back exactly.
#pragma once

#include <string>

#include "interpreter/value/tensor.h"

namespace assay {

// "dense<[1, 2]> : tensor<2xi32>". Quantized elements are their storage integers, a tuple is a list of literals, a
// token is `unit` and a variable is its value. Other objects have no literal and are described in a string.
std::string literalText(const Tensor& value);

// One element for a message: floats in the fewest digits that identify them, with "nan" and "inf" by name.
std::string elementText(const Tensor& tensor, int64_t position);

}  // namespace assay
