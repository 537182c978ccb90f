// Finds the comments that were meant for lit, FileCheck or -verify-diagnostics, and that those pass over in silence.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "interpreter/read/source.h"
#include "interpreter/value/error.h"

namespace assay {

// Who reads the file's comments.
struct DirectiveReaders {
  std::set<std::string> prefixes;  // that its RUN lines give FileCheck
  bool verifiesDiagnostics = false;
  bool readsConditions = false;
  bool allowsLabels = false;  // a CHECK-LABEL that nothing reads is a heading
  // Commands that do not run this time. What they would read is unused on purpose, as is what a comment's would.
  std::vector<std::string> idleCommands;
};

// A located error for each.
std::vector<Error> findDeadDirectives(const ir::Source& source, DirectiveReaders readers);

}  // namespace assay
