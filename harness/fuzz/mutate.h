// Makes programs by changing cases. docs/design/fuzzing.md lists the changes.
#pragma once

#include "harness/fuzz/stock.h"

namespace assay::fuzz {

// As generateProgram gives it. Unsupported if the cases have no well-defined mutant.
std::string mutantOf(const Stock& stock, uint64_t seed, bool specials);

}  // namespace assay::fuzz
