// Runs a loop on bare words, if its blocks hold only scalars and ops with shortcuts. At anything out of the ordinary
// (a mark, an error, an index out of bounds) it takes the trip back, and the loop's kernel goes on from there.
#pragma once

#include "interpreter/exec/routine.h"

namespace assay {

// A loop calls this after each trip, with their number so far. It may take more while the condition holds, whose first
// result decides, and whose others are the state as it was.
void continueWhile(Context& context, int64_t trips, const Routine& condition, const Routine& body, Tensors& state);

struct CounterRange {
  __int128 first;
  __int128 end;
  __int128 step;  // which is positive
};

// Runs a whole loop, whose body takes a counter of this type and then the state.
void runCounting(Context& context, const Routine& body, ElementType type, CounterRange counter, Tensors& state);

}  // namespace assay
