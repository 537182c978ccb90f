// Quantized tensors as the specification defines them: every step is rounded to the expressed type, ties to even.
#pragma once

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"

namespace assay::hlo {

// The expressed type of a quantized type; any other type itself.
ElementType expressedType(ElementType type);

// The axis along which a type is quantized, if it is quantized per axis.
std::optional<int64_t> quantizedAxis(ElementType type);

// A tensor that is not quantized is returned as it is.
Tensor dequantize(const Tensor& x);

// Converts the numbers that `x` stands for to any element type, quantizing and dequantizing as needed.
Tensor convertValues(const Tensor& x, ElementType type);

// Lifts a kernel on floats to the op's declared types: quantized operands are dequantized, and results that are
// declared as quantized are quantized. For an op without either it is the kernel itself.
Kernel dequantizing(const OpView& op, Kernel kernel);

// The same for a kernel that only moves elements. Those that are all quantized alike are moved as they are stored.
Kernel moving(const OpView& op, Kernel kernel);

}  // namespace assay::hlo
