// Runs the commands of RUN lines: assay, FileCheck and `not` in process, and the outside tools that the user allows.
#pragma once

#include <optional>

#include "harness/engines/shell.h"
#include "harness/suite/cases/case.h"

namespace assay::lit {

// A tool exits with this to say that it cannot do what the line asks.
inline constexpr int kExitSkip = 77;

// How a command line ended: `pass`, or the status that it gives its case.
struct Outcome {
  Status status = Status::pass;
  std::string reason;
  std::string diagnostics;
};

// The command's words from the program's name on, after any `not` and any `NAME=VALUE`.
std::span<const std::string> programWords(const Command& command);

// The first environment variable that the command sets, if any.
std::string variableSetBy(const Command& command);

bool isAvailable(const std::string& program, const CaseOptions& options);

// A pipeline fails if any of its commands does. Files can be written only under `scratch`.
Outcome runCommandLine(const std::vector<Pipeline>& pipelines, const CaseOptions& options, const std::string& scratch);

}  // namespace assay::lit
