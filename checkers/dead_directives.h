// Finds the comments that were meant as CHECK directives and that FileCheck passes over in silence.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "interpreter/read/source.h"

namespace assay {

// A located warning for each. `prefixes` are those that the file's RUN lines give FileCheck.
std::vector<std::string> findDeadDirectives(const ir::Source& source, const std::set<std::string>& prefixes);

}  // namespace assay
