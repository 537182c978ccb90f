// A conversion makes a signalling NaN quiet. Loops that compute a narrow float in f32 undo that on the way in and out,
// so that an op which only moves a value or changes its sign keeps the bits. Arithmetic still makes it quiet.
#pragma once

#include "interpreter/value/element_type.h"

namespace assay::math {

// Each is called after a conversion of `count` elements between `type` and f32.
void keepSignallingWidened(ElementType type, const void* narrow, void* wide, size_t count);
void keepSignallingNarrowed(ElementType type, const void* wide, void* narrow, size_t count);

}  // namespace assay::math
