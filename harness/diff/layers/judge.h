// Holds a layer's result against its counterpart, with all the room that it has.
#pragma once

#include "harness/diff/layers/reference.h"
#include "harness/diff/leeway.h"
#include "reports/mismatch.h"

namespace assay::layers {

// Both sides are cut to the range of the result's type, so that saturation is a matter of its own.
struct Judgement {
  Judgement(const Estimate& own, ElementType type, const Reference& before, NodeId counterpart, const Leeway& leeway);

  Tensor got;
  Tensor want;
  Tensor room;
  double share = 0;  // the largest part of its room that an element takes
};

// That share. An element whose `want` is not finite takes none.
double shareOfRoom(const Floats& got, const Floats& want, const Floats& room);

// Of the elements that exceed their room, which may be absent.
std::optional<reports::ValueMismatch> mismatchOf(const Tensor& got, const Tensor& want, const Tensor& room);

}  // namespace assay::layers
