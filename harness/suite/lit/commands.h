// Runs the commands of RUN lines: assay, FileCheck and lit's builtins in process, and the tools that the user allows.
#pragma once

#include <optional>

#include "checkers/file_check.h"
#include "harness/engines/shell.h"
#include "harness/suite/cases/case.h"

namespace assay::lit {

// The command's words from the program's name on, after any `not`, `env` and `NAME=VALUE`.
std::span<const std::string> programWords(const Command& command);

bool isNegated(const Command& command);

// The first environment variable that the command sets, if any, apart from FILECHECK_OPTS for the FileCheck here.
std::string variableSetBy(const Command& command);

// Of a command whose program is FileCheck, with the flags in FILECHECK_OPTS.
FileCheckCommand fileCheckOf(const Command& command);

bool isAvailable(const std::string& program, const CaseOptions& options);

struct Hooks {
  // Sees each command's input before it runs. If it returns true, the command has succeeded without running.
  std::function<bool(const Command&, const std::string& input)> intercept;
  // Sees the standard output of each command that succeeds.
  std::function<void(const Command&, const std::string& output)> onOutput;
  // Runs in place of a command, unless it returns nothing.
  std::function<std::optional<Ending>(std::span<const std::string> words, Streams&)> standIn;
};

// Runs the lines of one test. `cd` moves the whole process, until the shell ends.
class Shell {
 public:
  // Files can be written only under `scratch`.
  Shell(const CaseOptions& options, std::string scratch, Hooks hooks);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  // A pipeline fails if any of its commands does. `||` and `;` go on only from an ending that is the program's own.
  Ending run(const std::vector<Pipeline>& pipelines);

  // An ending of assay's that was not the program's own, which `not` let through and no FileCheck has asked for.
  std::optional<Ending> unasked() const;

  std::string diagnostics;  // of the last pipeline that ran

 private:
  Ending runPipeline(const Pipeline& pipeline);
  Ending runCommand(const Command& command, std::string& piped, bool isLast);
  Ending runProgram(const Command& command, Streams& streams);
  Ending runFileCheck(const Command& command, Streams& streams);
  Ending negate(const Command& command, Ending ending);

  const CaseOptions& options_;
  std::string scratch_;
  Hooks hooks_;
  std::string home_;  // the folder that `cd` has left, if any
  std::vector<Ending> unasked_;
};

}  // namespace assay::lit
