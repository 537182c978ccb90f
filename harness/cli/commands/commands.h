// The commands. Each returns its exit code or throws an Error.
#pragma once

#include "harness/cli/arguments.h"

namespace assay {

int runCommand(const Arguments& arguments, const Console& console);
int printCommand(const Arguments& arguments, const Console& console);
int opsCommand(const Arguments& arguments, const Console& console);
// check and survey, which differ only in what their cases are.
int checkCommand(const Arguments& arguments, const Console& console);
int diffCommand(const Arguments& arguments, const Console& console);
int reduceCommand(const Arguments& arguments, const Console& console);
int fuzzCommand(const Arguments& arguments, const Console& console);
int mergeCommand(const Arguments& arguments, const Console& console);

}  // namespace assay
