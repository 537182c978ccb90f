// What the ops of the `vector` dialect share: their shapes at the run's vscale, and the mask of a vector.mask.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay::vectors {

// Of a vector type, or of a scalar, which has no axis.
Shape shapeOf(const Type& type, const Context& context);

Tensor poisonOf(ElementType type, Shape shape);

// A run's state. `lanes` is absent unless the running op is the one inside a vector.mask.
struct ActiveMask {
  Tensor lanes;
};

// Whether the op stands inside a vector.mask.
bool isMasked(ir::Op op);

// Takes lanes with their marks from `onTrue` or `onFalse`, and adds the mask's own.
Tensor selectLanes(const Tensor& mask, const Tensor& onTrue, const Tensor& onFalse);

// The marks of the lanes of `from`, for those of `to` that may depend on them.
void addLoosenedMarks(const Tensor& from, Tensor& to);

}  // namespace assay::vectors
