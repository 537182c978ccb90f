// A file's RUN lines, parsed and ready to run.
#pragma once

#include "checkers/dead_directives.h"
#include "harness/suite/lit/commands.h"
#include "harness/suite/lit/script.h"
#include "harness/suite/lit/substitutions.h"
#include "interpreter/read/source.h"

namespace assay::lit {

struct RunLine {
  ScriptLine source;
  std::vector<Pipeline> pipelines;
  std::vector<std::string> absent;  // the programs that are not allowed
  std::optional<Error> fault;       // why it cannot run as it is written
};

class Test {
 public:
  // What is wrong with the file is kept for `run`.
  Test(const ir::Source& source, const CaseOptions& options);

  const Script& script() const { return script_; }
  const DirectiveReaders& readers() const { return readers_; }
  bool isIllFormed() const { return fault_.has_value(); }
  // The folder under which %t lies.
  const std::string& scratch() const { return scratch_; }

  // Runs `lines`, whatever the conditions say. Returns whether the result is a failure that XFAIL can expect.
  bool run(CaseResult& result, const Hooks& hooks = {}) const;

  std::vector<RunLine> lines;

 private:
  void parse(RunLine& line, const Paths& paths);
  void noteReaders(const RunLine& line);
  Ending runOnce(CaseResult& result, const Hooks& hooks) const;

  ir::Source source_;
  const CaseOptions& options_;
  std::string scratch_;
  Script script_;
  std::optional<Error> fault_;
  DirectiveReaders readers_{.readsConditions = true};
};

}  // namespace assay::lit
