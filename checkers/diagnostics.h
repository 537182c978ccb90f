// Holds errors against `expected-error` comments, as MLIR's -verify-diagnostics does.
#pragma once

#include <vector>

#include "interpreter/read/source.h"
#include "interpreter/value/error.h"

namespace assay {

enum class Verification : uint8_t {
  none,
  all,
  onlyExpected,  // an error of the program's that no comment expects is dropped
};

// What is left to report: the errors that no comment expects, and a failed check for each expectation that is not met.
std::vector<Error> verifyDiagnostics(const ir::Source& source, std::vector<Error> errors,
                                     Verification level = Verification::all);

// Whether MLIR reads an expectation in the line.
bool holdsExpectation(std::string_view line);

bool expectsError(const ir::Source& source);

// Whether the program is at fault, and not the way it was started, a limit or assay itself.
bool isProgramsOwn(const Error& error);

}  // namespace assay
