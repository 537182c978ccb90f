// Holds a program against its later forms, or a backend against the oracle, function by function.
#pragma once

#include "harness/diff/compare.h"
#include "harness/diff/history.h"
#include "harness/diff/layers/dataset.h"
#include "interpreter/read/source.h"

namespace assay {

struct FunctionDiff {
  std::string function;  // empty if the stage cannot be read
  int line = 0;
  std::string stage;  // empty unless there are several
  reports::Conclusion conclusion;
  // On request, for the first finding that a case can show; as reproText gives it.
  std::string repro;
  std::optional<Error> whyNoRepro;  // for each finding before that
};

// As in `@main after canonicalize`.
std::string nameOf(const FunctionDiff& diff);

struct DiffOptions {
  CompareOptions compare;
  DatasetOptions dataset;  // for a model and its conversion
  std::string entry;       // the one function to compare
  bool makesRepro = false;
  std::function<void(const FunctionDiff&)> onProgress;
};

struct DiffResult {
  std::vector<FunctionDiff> functions;
  std::optional<size_t> brokenBy;  // the first stage with a finding, which is the last to be compared
};

// Both raise a limit error if they are cancelled.
DiffResult diff(const History& history, const DiffOptions& options);
DiffResult diff(const ir::Source& program, Engine& backend, const DiffOptions& options);

}  // namespace assay
