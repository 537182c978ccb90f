// Runs the checks that a module makes on its own results.
#pragma once

#include "harness/suite/cases/case.h"

namespace assay {

// @main, or else each function that can run by itself: the only one, or the public ones.
std::vector<ir::Function> entriesOf(const ir::Module& module);

// The names of the functions, and of all that they call.
std::set<std::string> withCallees(const ir::Module& module, std::set<std::string> names);

// The checks that stand outside the named functions.
std::vector<ir::Op> checksOutside(const ir::Module& module, const std::set<std::string>& names);

// Runs every entry. A check that never runs is an error, unless its function is among those that run `elsewhere`.
void runChecks(const ir::Module& module, const std::set<std::string>& elsewhere, const CaseOptions& options,
               CaseResult& result);

// Keeps the verdict that tells more: a failure, then any other fault, then a doubt, then a skip.
void mergeResult(CaseResult part, CaseResult& whole);

}  // namespace assay
