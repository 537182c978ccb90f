// Compares a backend's runs of a function with the oracle's.
#pragma once

#include "harness/diff/compare.h"

namespace assay {

// As compareFunctions, with the oracle as BEFORE and the backend as AFTER. A crash or a hang has a counterexample too.
Comparison compareWithBackend(Engine& backend, ir::Function function, CompareOptions options, ModuleCache& cache);

}  // namespace assay
