// LLVM's FileCheck, in process, behind the command line of its binary.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace assay {

struct FileCheckCommand {
  // A flag that the binary lacks is ill-formed.
  explicit FileCheckCommand(const std::vector<std::string>& arguments);

  // The prefixes of the directives that it reads.
  std::vector<std::string> prefixes() const;

  std::string checkFile;
  std::vector<std::pair<std::string, std::string>> flags;  // names without their dashes, and values
};

struct FileCheckVerdict {
  int code = 0;  // as the binary exits: 1 for a failed check, 2 for a fault in the directives or no input
  std::string diagnostics;
};

// Takes over the process's standard error while it runs.
FileCheckVerdict runFileCheck(const FileCheckCommand& command, std::string input);

}  // namespace assay
