// Compares a backend's runs of a function with the oracle's, for `assay diff --backend`.
#pragma once

#include "harness/diff/compare.h"
#include "harness/engines/backend.h"

namespace assay {

// As compareFunctions, with the oracle as BEFORE and the backend as AFTER.
std::optional<Trial> compareWithBackend(Backend& backend, ir::Function function, CompareOptions options,
                                        CaseResult& result);

}  // namespace assay
