// Makes inputs smaller and plainer while something stays true of them.
#pragma once

#include <functional>

#include "interpreter/value/tensor.h"

namespace assay {

// Forms of real or integer numbers, from the plainest on.
enum class Plain : uint8_t { zeros, ones, whole, eighths };

// Offers the tensor in each of the forms until one is kept, or it has that form already.
void simplify(const Tensor& tensor, std::initializer_list<Plain> forms, const std::function<bool(const Tensor&)>& keep);

// Offers smaller extents, rounder numbers and then more zeros, each time changing the last inputs that were kept.
void shrink(Tensors inputs, const std::function<bool(const Tensors&)>& keep, const std::function<bool()>& hasBudget);

}  // namespace assay
