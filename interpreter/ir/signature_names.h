// What a function's arguments and results are called, by the program's text and by the tools that exported it.
#pragma once

#include <string>
#include <vector>

#include "interpreter/ir/op.h"

namespace assay::ir {

// For each value its names, the one that a user most likely means first.
using Names = std::vector<std::vector<std::string>>;

// The last of each is `argN`, as the generic form has it.
Names argumentNames(Function function);
Names resultNames(Function function);

}  // namespace assay::ir
