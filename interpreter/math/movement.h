// Rearranges elements of any type. Arguments that do not fit the operands are run-time errors.
#pragma once

#include <optional>
#include <span>

#include "interpreter/value/tensor.h"

namespace assay::math {

// The shape that NumPy's rules give two operands, if they give one.
std::optional<Shape> broadcastShapeIfAny(const Shape& a, const Shape& b);
Shape broadcastShape(const Shape& a, const Shape& b);

// By NumPy's rules. With a scalar, this fills a tensor.
Tensor broadcastTo(const Tensor& x, const Shape& shape);
// Axis i of `x` becomes axis axes[i] of the result.
Tensor broadcastInAxes(const Tensor& x, const Shape& shape, const Ints& axes);

// Axis i of the result is axis permutation[i] of `x`.
Tensor transpose(const Tensor& x, const Ints& permutation);
Tensor reverse(const Tensor& x, const Ints& axes);
Tensor tile(const Tensor& x, const Ints& multiples);

// `sizes` elements along each axis, from `starts`, `steps` apart. Steps may be negative, and are 1 if not given.
Tensor slice(const Tensor& x, const Ints& starts, const Shape& sizes, const Ints& steps = {});
Tensor sliceAlong(const Tensor& x, int64_t axis, int64_t start, int64_t size);
// x[index] along an axis, which the result lacks.
Tensor itemAlong(const Tensor& x, int64_t axis, int64_t index);
// The listed indices along an axis, in the listed order.
Tensor takeAlong(const Tensor& x, int64_t axis, std::span<const int64_t> indices);

// The reverse of slice: writes `update` into `x`, in place for a sole owner.
Tensor updateSlice(Tensor x, const Tensor& update, const Ints& starts, const Ints& steps = {});

Tensor concatenate(std::span<const Tensor> parts, int64_t axis);
// Joins equal shapes along a new axis.
Tensor stack(std::span<const Tensor> items, int64_t axis);
Tensors unstack(const Tensor& x, int64_t axis);

// Negative edges remove elements. `interior`, if given, goes between neighbours.
Tensor pad(const Tensor& x, const Tensor& value, const Ints& low, const Ints& high, const Ints& interior = {});

}  // namespace assay::math
