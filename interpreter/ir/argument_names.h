// What a function's arguments are called, by the program's text and by the tools that exported it.
#pragma once

#include <string>
#include <vector>

#include "interpreter/ir/op.h"

namespace assay::ir {

// For each argument its names, the one that a user most likely means first. The text's own name comes last.
std::vector<std::vector<std::string>> argumentNames(Function function);

}  // namespace assay::ir
