// Loads a command's PROGRAM.
#pragma once

#include "harness/cli/arguments.h"
#include "interpreter/ir/module.h"

namespace assay {

// Calls `visit` with the module, or with each one under --split-input-file, and returns the exit code: that of the
// first error, or under --verify-diagnostics whether the errors were the expected ones.
int withModules(const Arguments& arguments, const Console& console,
                const std::function<void(const ir::Module&)>& visit);

}  // namespace assay
