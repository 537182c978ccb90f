// The ranges that TFLite's calibrator makes wider than the data asks for.
#pragma once

#include "harness/diff/layers/ledger.h"

namespace assay::layers {

// Whether that may explain this end of the row's range, so that no input need come near it.
bool isStretched(const Row& row, double end);

// Whether the calibrator may have seen the heir's values in the row's tensor.
bool isHeirOf(const Row& heir, const Row& row);

}  // namespace assay::layers
