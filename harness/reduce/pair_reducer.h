// Makes two programs that differ smaller together. docs/design/reduction.md describes how.
#pragma once

#include "harness/diff/compare.h"
#include "harness/reduce/reducer.h"

namespace assay {

// `trial` is the counterexample that compareFunctions gave under these options. The text is that of reproText, and the
// ops are those of both programs. Unsupported if a case cannot show the difference.
Reduction reducePair(ir::Function before, ir::Function after, const Trial& trial, const CompareOptions& compare,
                     const ReduceOptions& options = {});

}  // namespace assay
