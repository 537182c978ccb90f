// Tells from their text whether one function is a conversion of another, and which inputs and results correspond.
#pragma once

#include "harness/inputs/domain.h"

namespace assay::layers {

struct Pairing {
  // For each of AFTER's, the position of BEFORE's.
  std::vector<size_t> inputs;
  std::vector<size_t> results;

  bool isConversion = false;  // to or from TFLite; or of a model with weights, within it
  bool crossesDialects = false;
  bool roundsAlike = false;  // they have the same quantized types and narrow floats, or none
  bool beforeRounds = false;

  bool keepsOrder() const;
};

// Nothing unless both take and give plain numbers of the same kinds, draw none at random, print none, and compute
// floats in f32.
std::optional<Pairing> pairUp(ir::Function before, ir::Function after);

// What either function quantizes the input to. It counts among BEFORE's.
std::optional<Interval> quantizedRange(size_t input, ir::Function before, ir::Function after, const Pairing& pairing);

}  // namespace assay::layers
