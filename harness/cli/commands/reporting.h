// The end that check, survey and merge share: report files, the baseline, the terminal and the exit code.
#pragma once

#include "harness/cli/arguments.h"
#include "harness/suite/workers/selection.h"
#include "reports/baseline.h"

namespace assay {

class Reporting {
 public:
  // Reads the baseline and the selection, so that a mistake in them shows before any case runs.
  Reporting(const Arguments& arguments, const Console& console);

  const Selection& selection() const { return selection_; }

  int conclude(reports::Report& report);

 private:
  // Whatever cannot be written, the others still are. Returns whether all were.
  bool writeFiles(const reports::Report& report) const;

  const Arguments& arguments_;
  const Console& console_;
  Selection selection_;
  reports::Baseline baseline_;
};

}  // namespace assay
