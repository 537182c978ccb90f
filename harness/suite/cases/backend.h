// Runs cases on a backend instead of the interpreter, for `assay check --backend`.
#pragma once

#include "harness/suite/cases/expectation.h"

namespace assay {

void judgeOnBackend(ir::Function entry, const Expectation& expectation, const CaseOptions& options, CaseResult& result);

// The backend computes the values that the entries' check ops look at, and the interpreter then makes the checks.
void runChecksOnBackend(const ir::Module& module, const std::vector<ir::Function>& entries, const CaseOptions& options,
                        CaseResult& result);

}  // namespace assay
