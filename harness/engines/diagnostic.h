// An error as it is shown to a user.
#pragma once

#include <string>

#include "interpreter/value/error.h"

namespace assay {

// The error's diagnostic, with a suggestion if it is about an unknown op.
std::string diagnosticOf(Error error);

}  // namespace assay
