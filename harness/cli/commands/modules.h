// Loads a command's PROGRAM.
#pragma once

#include "checkers/diagnostics.h"
#include "harness/cli/cli.h"
#include "harness/cli/flags.h"
#include "interpreter/ir/module.h"
#include "interpreter/read/source.h"

namespace assay {

struct ProgramArguments {
  void define(Flags& flags);
  // Whether the file is taken as one module, and its errors as they are.
  bool isWhole() const { return splitMarker.empty() && verification == Verification::none; }

  std::string path;
  std::string entry;
  std::string splitMarker;  // empty unless the file is split
  Verification verification = Verification::none;
};

// "-" is standard input. A RUN line never starts TensorFlow.
ir::Source openArgument(const std::string& path, const Console& console);

// Calls `visit` with the module, or with each one under --split-input-file, and returns the exit code: that of the
// first error, or under --verify-diagnostics whether the errors were the expected ones.
int withModules(const ProgramArguments& arguments, const Console& console,
                const std::function<void(const ir::Source&, const ir::Module&)>& visit);

}  // namespace assay
