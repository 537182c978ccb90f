// The bounds of affine.for, which are attributes and so out of reach of changes to values.
#pragma once

#include "interpreter/ir/op.h"

namespace assay::ir {

// Nothing unless the op is a loop whose bounds are constants in affine maps.
std::optional<int64_t> tripCountOf(Op loop);

// Moves the upper bound of such a loop, in a copy that is there to be changed.
void setTripCount(Op loop, int64_t count);

}  // namespace assay::ir
