// LLVM's FileCheck, in process, behind the command line of its binary.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace assay {

struct FileCheckCommand {
  // A flag that the binary lacks is ill-formed.
  explicit FileCheckCommand(const std::vector<std::string>& arguments);

  // The prefixes of the directives that it reads.
  std::vector<std::string> prefixes() const;

  // The text that it checks: that of --input-file, or else what is piped to it.
  std::string input(std::string piped) const;

  std::string checkFile;
  std::vector<std::pair<std::string, std::string>> flags;  // names without their dashes, and values
};

struct FileCheckVerdict {
  // The binary exits with 0, with 1, and with 2 for both of the last two.
  enum class Kind : uint8_t { matches, differs, emptyInput, illFormed };
  Kind kind = Kind::matches;
  std::string diagnostics;
};

// Takes over the process's standard error while it runs.
FileCheckVerdict runFileCheck(const FileCheckCommand& command, std::string_view input);

}  // namespace assay
