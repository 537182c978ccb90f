// Learns what ops do by running them alone under the oracle.
#pragma once

#include <string>
#include <vector>

#include "interpreter/value/tensor.h"

namespace assay::fuzz {

// The results need not have their declared types. Unsupported if the op is ill-formed or raises an error.
Tensors runAlone(std::string_view op, const Tensors& operands, const std::vector<std::string>& resultTypes,
                 std::string_view extra = "");

// The rows of the op table under a prefix such as "tf." that need no attribute, and that map this many operands of the
// type, element by element, to one tensor of numbers or booleans. Its type may be another.
const std::vector<std::string>& elementwiseOps(std::string_view prefix, int arity, ElementType type);

}  // namespace assay::fuzz
