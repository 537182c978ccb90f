// Reductions of programs that pass their values on through memory.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

// Ends the entry after an op that writes a buffer, and returns that buffer.
void returnBuffers(ReductionSearch& search);

// Starts the entry later, with what its buffers hold by then as inputs.
void startAtBuffers(ReductionSearch& search);

// Gives loops with constant affine bounds fewer iterations.
void shortenLoops(ReductionSearch& search);

}  // namespace assay
