// The end that check, survey and merge share: report files, the baseline, the terminal and the exit code.
#pragma once

#include "harness/cli/cli.h"
#include "harness/cli/flags.h"
#include "harness/suite/workers/selection.h"

namespace assay {

struct GateArguments {
  void define(Flags& flags);

  std::string report;
  std::string junit;
  std::string html;
  std::string baseline;
  bool updateBaseline = false;
  std::string filter;
  std::string shard;
  int64_t jobs = 0;
  bool followsBazel = true;  // in taking a shard from the environment
};

// Returns the exit code. The baseline and the selection are read before `run` is called, so that a mistake in them
// shows at once. If anything throws, the JUnit file says so.
int gate(const GateArguments& arguments, const Console& console,
         const std::function<reports::Report(const Selection&)>& run);

// For a run that only finds its cases: prints their ids, and judges nothing.
int list(const GateArguments& arguments, const Console& console,
         const std::function<reports::Report(const Selection&)>& run);

}  // namespace assay
