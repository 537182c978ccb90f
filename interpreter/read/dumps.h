// Logs of MLIR's -mlir-print-ir-after-all and its kin, in which a banner line heads each dump.
#pragma once

#include "interpreter/read/source.h"

namespace assay::ir {

struct Dump {
  std::string_view title;   // "IR Dump After CSE (cse)"; empty for a module that no banner heads
  std::string_view symbol;  // of the function, if it is of one function and not of a module
  std::string_view text;
};

// None if the text has no banner. The diagnostics between the dumps are left out.
std::vector<Dump> dumpsOfLog(std::string_view log);

// The program as a log leaves it. Both texts have the log's line numbers.
struct LastDumps {
  LastDumps(std::string_view log, const std::vector<Dump>& dumps);

  std::string module;     // the last one, if there is any
  std::string functions;  // the last dump of each function that was dumped after that
};

}  // namespace assay::ir
