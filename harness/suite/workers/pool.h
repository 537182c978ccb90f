// Runs the cases of many files in long-lived worker processes, so that a crash or a hang costs one case.
#pragma once

#include "harness/suite/cases/case.h"
#include "harness/suite/cases/discovery.h"
#include "harness/suite/workers/selection.h"

namespace assay {

struct Job {
  std::vector<TestPath> paths;
  std::function<void(const std::string& path, const CaseOptions&, const CaseSink&)> find;
  CaseOptions options;
  Selection selection;
  // Runs in the worker on each result.
  std::function<void(CaseResult&)> finish = [](CaseResult&) {};
  int workers = 1;
  double extraSeconds = 0;  // that a case may take, for a backend whose time is watched apart
  int64_t maxMemoryBytes = INT64_MAX;
};

// Fills in the cases, the corpus and `partial`. Cancelling ends the run early. `progress` is called now and
// then with the number of files that are done.
void runJob(Job job, reports::Report& report, const std::function<void(size_t)>& progress);

}  // namespace assay
