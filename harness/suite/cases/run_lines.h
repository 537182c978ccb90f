// What the kinds of case that read lit's comments have in common.
#pragma once

#include "harness/suite/cases/case.h"

namespace assay {

// A skip that the test's own conditions ask for, or of what is no test in this mode.
Case excusedCase(std::string id, std::string file, int line, std::string reason);

// Turns a result around for XFAIL. Only a failure of the tested program's own is the expected one.
void expectFailure(bool failedByItself, CaseResult& result);

// They make invalid a case that would pass or be skipped, and are added to the diagnostics of any other.
void recordDeadDirectives(const std::vector<Error>& dead, CaseResult& result);

}  // namespace assay
