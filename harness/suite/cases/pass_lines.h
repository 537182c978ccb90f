// `assay check --diff`: the passes that a lit test pipes into FileCheck, held against their input.
#pragma once

#include "harness/diff/compare.h"
#include "harness/suite/cases/case.h"

namespace assay {

using CaseFinder = std::function<void(const std::string& path, const CaseOptions&, const CaseSink&)>;

// Finds what `others` does, and a case for each such RUN line and each function that callers can reach.
CaseFinder withDiffCases(CaseFinder others, CompareOptions comparing);

}  // namespace assay
