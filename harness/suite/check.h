// Runs and judges all the cases under some paths. It prints nothing.
#pragma once

#include "harness/diff/compare.h"
#include "harness/suite/cases/case.h"
#include "harness/suite/workers/selection.h"

namespace assay {

struct CheckOptions {
  std::vector<std::string> paths;
  bool surveys = false;  // every function is a case, on generated inputs
  bool lists = false;    // each case is found, and skipped
  CaseOptions cases;
  // If set, each pass that a RUN line pipes into FileCheck is also compared with its input.
  std::optional<CompareOptions> passes;
  Selection selection;
  int workers = 0;  // one for each core
  int64_t maxMemoryBytes = int64_t{8} << 30;
  // The command that takes just the cases of a file that pass a filter.
  std::function<std::string(const std::string& file, const std::string& filter)> commandFor;
};

using CheckProgress = std::function<void(size_t filesDone, size_t files, const reports::Report& soFar)>;

// A run that is cancelled gives a partial report.
reports::Report check(CheckOptions options, const CheckProgress& progress);

}  // namespace assay
