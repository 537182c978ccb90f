// An error as it is shown to a user, and as the result of a case.
#pragma once

#include <string>

#include "interpreter/value/error.h"
#include "reports/result.h"

namespace assay::reports {

// The error's diagnostic, with a suggestion if it is about an unknown op.
std::string diagnosticOf(Error error);

Status statusOf(ErrorKind kind);

// Sets the status, the finding and their words.
void recordError(const Error& error, CaseResult& result);

}  // namespace assay::reports
