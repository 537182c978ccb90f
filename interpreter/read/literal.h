// Values from MLIR's attributes, as users write inputs and expected results.
#pragma once

#include "interpreter/ir/attribute.h"

namespace assay::ir {

// A value from a literal such as `dense<[1, 2]> : tensor<2xi32>`. A list is a tuple and `unit` is a token.
Tensor parseLiteral(std::string_view text);
Tensor literalValue(const Attribute& literal);

}  // namespace assay::ir
