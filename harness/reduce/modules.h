// Finds where two modules differ, and reduces that.
#pragma once

#include <variant>

#include "harness/diff/compare.h"
#include "harness/reduce/reducer.h"

namespace assay {

// Or the reason why there is no failure.
using Reduced = std::variant<Reduction, std::string>;

// Without an entry, the first function that differs is reduced.
Reduced reduceModules(const ir::Module& before, const ir::Module& after, const std::string& entry,
                      const CompareOptions& compare, const ReduceOptions& options);

}  // namespace assay
