// How many inputs a function has, and which of those that were drawn are the same.
#pragma once

#include "harness/inputs/domain.h"

namespace assay {

// Whether it has so few within the domains that a search draws every one, as with two flags or an empty tensor.
bool hasFewInputs(ir::Function function, const std::vector<Domain>& domains, int64_t vscale);

uint64_t digestOf(const Tensors& leaves);

}  // namespace assay
