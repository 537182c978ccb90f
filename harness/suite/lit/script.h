// What lit reads from a test file: its RUN lines, and the conditions under which they count.
#pragma once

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
  std::vector<ScriptLine> commands;
  std::vector<ScriptLine> requirements;
  std::vector<ScriptLine> exclusions;  // UNSUPPORTED
  std::vector<ScriptLine> expectedFailures;
};

bool hasRunLines(const ir::Source& source);

Script readScript(const ir::Source& source);

// The value of each expression in a list such as `linux && !asan, target={{x86.*}}`. `*` is true.
std::vector<bool> evaluateConditions(std::string_view list, const std::set<std::string>& features);

}  // namespace assay::lit
