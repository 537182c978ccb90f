// From the words of a command line to its command.
#pragma once

#include "harness/cli/cli.h"

namespace assay {

// Returns the exit code or throws an Error.
int dispatch(std::vector<std::string> words, const Console& console);

}  // namespace assay
