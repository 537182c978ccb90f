// Outside commands as passes, and as tests of a case.
#pragma once

#include <functional>

#include "harness/engines/engine.h"

namespace assay {

// By which a tool says that it cannot do what is asked.
inline constexpr int kExitSkip = 77;

// Gets the program on standard input, and writes the new one to standard output.
class CommandPass : public Pass {
 public:
  // A command that is empty or names no program is an ill-formed input.
  explicit CommandPass(const std::string& command);
  explicit CommandPass(std::vector<std::string> words);

  std::string name() const override { return name_; }
  // The first line with a digit that its program prints for --version.
  std::string version(const RunOptions& options) const override;
  std::string rewrite(std::string_view program, const RunOptions& options) override;

 private:
  std::vector<std::string> words_;
  std::string name_;
  std::string program_;
};

Passes commandPasses(const std::vector<std::string>& commands);

// Whether a case still shows a bug. Raises a limit error on a hang.
using Predicate = std::function<bool(const std::string& caseText, const RunOptions&)>;

// The command gets the name of a file with the case, and exits with 0 while the bug shows.
Predicate commandPredicate(const std::string& command);

}  // namespace assay
