// What lit reads from a test file: its RUN lines, and the conditions under which they count.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "interpreter/read/source.h"

namespace assay::lit {

struct ScriptLine {
  int line;
  std::string text;  // with its continuations
};

struct Script {
  // With `%(line)`, `%if` and the file's definitions expanded. The substitutions for paths remain.
  std::vector<ScriptLine> commands;
  std::vector<std::string> idleCommands;  // the branches of `%if` that are not taken, and the RUN lines after END.
  std::optional<ScriptLine> skip;         // why REQUIRES or UNSUPPORTED rule the test out; it then has no commands
  bool expectsFailure = false;
  int retries = 0;
};

bool hasRunLines(const ir::Source& source);

// Raises a located error.
Script readScript(const ir::Source& source, const std::set<std::string>& features);

}  // namespace assay::lit
