// Makes results of what a function leaves in memory, so that it can be treated like one that has only results.
#pragma once

#include "interpreter/rewrite/rewrite.h"

namespace assay::ir {

struct Output {
  enum class Kind : uint8_t {
    result,
    argument,      // a memref, as the function leaves it
    outParameter,  // the same, but the function allocates it and no longer takes it
    global,
  };

  Kind kind = Kind::result;
  size_t position = 0;
  std::string name;  // of a global
};

// The function's own results, and then these.
std::vector<Output> resultsAnd(Function function, std::span<const Output> others);

// Unlike other copies, it is verified. If the module calls the function, the changed one stands beside it.
Copy withOutputs(Function function, std::span<const Output> outputs);

// The memref.global, without a value, from which an out-parameter takes its dynamic sizes. None if it has none.
Op sizesOfOutput(Function function, size_t output);

// Gives a memref.global its initial value.
void initialize(Op global, const Tensor& contents);

}  // namespace assay::ir
