// Holds errors against `expected-error` comments, as MLIR's -verify-diagnostics does.
#pragma once

#include <vector>

#include "interpreter/read/source.h"
#include "interpreter/value/error.h"

namespace assay {

// What is left to report: the errors that no comment expects, and a failed check for each expectation that is not met.
std::vector<Error> verifyDiagnostics(const ir::Source& source, std::vector<Error> errors);

bool expectsError(const ir::Source& source);

}  // namespace assay
