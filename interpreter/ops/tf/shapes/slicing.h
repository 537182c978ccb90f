// What the ops that read or assign a strided slice share.
#pragma once

#include "interpreter/exec/op_view.h"
#include "interpreter/math/strided_slice.h"

namespace assay::tf {

math::SliceMasks sliceMasks(OpView& op);

math::StridedSlice resolveSlice(const Shape& whole, const Tensor& begin, const Tensor& end, const Tensor& strides,
                                const math::SliceMasks& masks);

// `value` is broadcast to the slice. In place for a sole owner.
Tensor assignSlice(Tensor x, const math::StridedSlice& slice, const Tensor& value);

}  // namespace assay::tf
