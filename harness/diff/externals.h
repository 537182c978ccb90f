// The globals and functions that a module declares and another defines.
#pragma once

#include "interpreter/ir/op.h"

namespace assay {

// The global buffers among them that the function can reach.
std::vector<ir::Op> externalGlobalsOf(ir::Function function);

// Contents for each, which depend only on its name, its type and the seed.
std::vector<std::pair<ir::Op, Tensor>> drawContents(const std::vector<ir::Op>& globals, uint64_t seed);

// Whether the two call the same such functions, of which they say nothing more, and have no other op without a
// meaning. A difference that some body for those would show is then a real one.
bool callTheSameExternals(ir::Function before, ir::Function after);

}  // namespace assay
