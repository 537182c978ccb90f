// Takes a tensor apart into its rows and puts it together again, as lists, tables and datasets do.
#pragma once

#include <span>

#include "interpreter/value/tensor.h"

namespace assay::math {

// x[index]. It costs less than itemAlong, and nothing is allocated for a scalar.
Tensor row(const Tensor& x, int64_t index);

// Stacks rows of this type and shape, of which there may be none. An absent one gives zeros.
Tensor fromRows(ElementType type, const Shape& rowShape, std::span<const Tensor> rows);

// Consecutive runs of rows, whose lengths must add up to all the rows.
Tensors splitRows(const Tensor& x, std::span<const int64_t> lengths);

// The shape of each row.
Shape rowShapeOf(const Tensor& x);

Shape joinShapes(Shape leading, std::span<const int64_t> trailing);

// The shapes that fit both. It is a run-time error if there are none.
PartialShape mergeShapes(const PartialShape& a, const PartialShape& b);

}  // namespace assay::math
