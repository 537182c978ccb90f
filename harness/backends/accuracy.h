// How far from correct rounding an engine's own arithmetic may be.
#pragma once

#include "checkers/equivalence.h"

namespace assay {

// Engines approximate functions such as tanh that the oracle rounds once, and cannot be run with jitter. This stands
// in for that: the engine's result `got`, moved by a few dozen units in the last place of f32, or of f64 if it is that.
Roundings roundingsOfEngine(const Tensor& want, const Tensor& got, const Tensors& inputs);

}  // namespace assay
