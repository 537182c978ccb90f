// What a quantized op stands for: the same op on real numbers.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

struct RealTwin {
  Module module;
  Function function;  // has an argument for each of the op's operands
};

// The op alone, with f32 in place of each quantized type and each narrower float. Unsupported if it has regions.
RealTwin realTwin(Op op);

}  // namespace assay::ir
