// Finds an outside program and runs it to its end, without a shell.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// The path of an executable that is named by a path or is on PATH.
std::optional<std::string> findProgram(const std::string& name);

struct ToolOptions {
  bool mergesErrors = false;  // standard error goes into the output, as by 2>&1
  double seconds = INFINITY;  // after which it is killed
  std::function<bool()> isCancelled;
};

struct ToolRun {
  int code = 0;  // -1 if it could not start, and -2 if it was killed; `fault` then says why
  std::string fault;
  std::string output;
  std::string errors;
  bool wasStopped = false;  // for its time, or because it was cancelled
};

// `words` start with the name that the program sees as its own.
ToolRun runTool(const std::string& program, const std::vector<std::string>& words, std::string_view input,
                const ToolOptions& options);

}  // namespace assay
