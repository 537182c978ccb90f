// Changes that leave every type as it is, and so can be made inside any region.
#pragma once

#include "harness/fuzz/stock.h"
#include "harness/reduce/specimen.h"

namespace assay::fuzz {

// The program with a few, as generateProgram gives it. Nothing if none leaves it well defined.
std::optional<std::string> edited(const Stock& stock, const Specimen& original, Random& random, bool specials);

}  // namespace assay::fuzz
