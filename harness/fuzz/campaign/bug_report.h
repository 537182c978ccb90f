// A folder for the makers of a pass or an engine, in which nothing needs assay.
#pragma once

#include "harness/reduce/failure.h"

namespace assay::fuzz {

// The first of the witnesses that takes a program runs it, before the passes and after them.
void writeBugReport(const std::string& folder, const std::string& title, ir::Function entry, const Failure& failure,
                    const Suspect& suspect, const std::vector<Engine*>& witnesses);

}  // namespace assay::fuzz
