// Learns what ops do by running them alone under the oracle.
#pragma once

#include <string>
#include <vector>

#include "interpreter/rewrite/sketch.h"

namespace assay::fuzz {

// Gives the op these operands and results. The results need not have their declared types, which may be from the module
// of `origin`. Unsupported if the op is ill-formed or raises an error.
Tensors runAlone(ir::OpSketch op, const Tensors& operands, const std::vector<ir::TypeSketch>& resultTypes,
                 ir::Op origin = {});

// The rows of the op table under a prefix such as "tf." that need no attribute, and that map this many operands of the
// type, element by element, to one tensor of numbers or booleans. Its type may be another.
const std::vector<std::string>& elementwiseOps(std::string_view prefix, int arity, ElementType type);

}  // namespace assay::fuzz
