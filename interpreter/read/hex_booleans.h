// The two spellings of a hex i1 constant. MLIR 22 reads eight elements to a byte; later releases, and so current JAX
// and StableHLO, print one.
#pragma once

#include <string>

namespace assay::ir {

// Rewrites each dense<"0x..."> : tensor<...xi1> that has a byte for each element in the packed spelling. Every line and
// column stays where it was.
void packHexBooleans(std::string& text);

}  // namespace assay::ir
