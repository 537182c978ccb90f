// tf.AddN and tf.ZerosLike on variants. Gradients of loops and branches sum lists, optionals and maps.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay {

// Of two tensors of one shape and type: numbers, or variants that hold objects of one kind.
Tensor addValues(const Tensor& a, const Tensor& b);
Tensor zerosLike(const Tensor& value);

}  // namespace assay
