// The reductions that remove ops.
#pragma once

#include "harness/reduce/search.h"

namespace assay {

void dropResults(ReductionSearch& search);
// Cuts off the entry's last ops, and returns the values that they used.
void returnEarly(ReductionSearch& search);
// Returns the results of one op of the entry alone, for a failure that vanishes under some of the ops after it.
void returnOneOp(ReductionSearch& search);
// Replaces runs of ops by arguments that hold their traced results.
void makeArguments(ReductionSearch& search);
// Replaces an op by its traced results, for a bug that needs a constant.
void makeConstants(ReductionSearch& search);
// Replaces a call by its function, a conditional by the branch that ran, and a loop by one round of its body.
void inlineBlocks(ReductionSearch& search);
// Replaces an op's results by operands of their types, in any region or function.
void bypassOps(ReductionSearch& search);

}  // namespace assay
