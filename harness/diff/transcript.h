// What a run prints, as values that two programs can be compared on.
//
// The text is a list of lines with `#` for each number. The floats of a line are one more value, and so are its
// integers. So it does not matter how many ops print a line, and floats get their usual room for rounding.
#pragma once

#include "harness/diff/behavior.h"

namespace assay {

// Adds those values for Behavior::printed, unless it is empty.
void observePrinted(Behavior& behavior);

// Readies two runs that ended well for comparing what they printed. An engine gives only text, which is read by the
// pattern of BEFORE's.
void alignPrinted(Behavior& before, Behavior& after, bool hasEngine);

}  // namespace assay
