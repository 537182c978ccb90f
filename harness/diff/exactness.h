// What the text of a function tells of its floats, whatever the inputs.
#pragma once

#include "interpreter/ir/op.h"

namespace assay {

// Whether it only moves, converts and compares floats, and so has no rounding that a rewrite may do otherwise.
bool computesNoFloats(ir::Function function);

// Whether elementwise ops alone lead to the result from a constant of NaN.
bool spellsNaN(ir::Function function, size_t result);

}  // namespace assay
