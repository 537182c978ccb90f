// Holds what a quantized kernel gives against what its op means, on the operands that it really had.
#pragma once

#include "harness/diff/layers/model.h"
#include "reports/conversion.h"

namespace assay::layers {

struct Arithmetic {
  Tensor got;   // in real numbers; absent if nothing was rounded
  Tensor want;  // within the result's range
  Tensor room;
  double share = 0;  // the largest part of its room that an element takes
  // Set if that is over 1. The cause `unbounded` makes it a doubt.
  std::optional<reports::LayerFault> fault;
};

Arithmetic checkArithmetic(Model& model, NodeId id);

// A bias that was quantized for another scale of the layer's input. One of zeros does no harm itself, but shows that
// the input's range was changed after the calibration.
std::optional<reports::LayerFault> staleBiasOf(const Trace& trace, NodeId id);

}  // namespace assay::layers
