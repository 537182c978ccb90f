// The RUN lines of a file that checks itself. assay stands in for StableHLO's interpreter, and the lines that lack
// another tool are left out.
#pragma once

#include "harness/suite/lit/test.h"
#include "interpreter/read/source.h"

namespace assay::lit {

// Whether the code holds a check op or call. Text in a string constant or a comment is none.
bool namesCheck(std::string_view text);

class InterpretedTest {
 public:
  InterpretedTest(const ir::Source& source, const CaseOptions& options);

  const Test& test() const { return test_; }
  // Whether any line is left that does more than interpret the file.
  bool hasCommands() const { return hasCommands_; }
  bool usesTools() const { return usesTools_; }
  // The tools whose absence left lines out.
  const std::set<std::string>& absent() const { return absent_; }
  // The functions that `assay run` is asked to run.
  const std::set<std::string>& entries() const { return entries_; }

  // The lines run once, for whichever of these is called first. The first is as Test::run.
  bool run(CaseResult& result);
  // What tools made of the file: the interpreter's input, or without an interpreter any output that has checks.
  const std::set<std::string>& programs();

 private:
  void keepRunnable(RunLine line, std::vector<std::string>& unwritten);
  void runLines();

  const CaseOptions& options_;
  Test test_;
  bool hasCommands_ = false;
  bool usesTools_ = false;
  bool hasInterpreter_ = false;
  std::set<std::string> absent_;
  std::set<std::string> entries_;
  std::optional<CaseResult> result_;
  bool failedByItself_ = false;
  std::set<std::string> programs_;
};

}  // namespace assay::lit
