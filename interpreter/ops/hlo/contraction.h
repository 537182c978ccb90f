// What dot products and convolutions share: their element types and their precision attributes.
#pragma once

#include "interpreter/math/contract.h"
#include "interpreter/ops/hlo/constraints.h"

namespace assay::hlo {

// Either all three are quantized, or none is, or only the weights on the right ("hybrid").
void verifyProductTypes(ElementType lhs, ElementType rhs, ElementType result);

// The type to multiply and add in, before the conversion to `result`: that type, unless the operands do not fit it.
ElementType productType(const Tensor& lhs, const Tensor& rhs, ElementType result);

// Checks precision_config and tells whether it asks for more than the default. Every product has the full precision.
bool asksForPrecision(OpView& op);

// From a record such as #stablehlo.dot<...>.
math::DotAxes readDotAxes(const ir::Attribute& record);
// Checks the axes against shapes whose dimensions may be kDynamic.
Shape dotShape(const Shape& lhs, const Shape& rhs, const math::DotAxes& axes);

}  // namespace assay::hlo
