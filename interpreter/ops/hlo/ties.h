// What an unstable sort leaves open: the order of the elements that its comparator cannot tell apart.
#pragma once

#include <functional>

#include "interpreter/exec/context.h"

namespace assay::hlo {

// `sorted` are the inputs of a sort after a stable one along `axis`, and `tie` tells whether the element at a position
// ties with the one before it there. Marks each run of ties in the results in which it is not all alike, or under a
// RunOptions::choice puts it in another order.
void openTies(const Context& context, Tensors& sorted, int64_t axis,
              const std::function<bool(int64_t previous, int64_t at)>& tie);

}  // namespace assay::hlo
