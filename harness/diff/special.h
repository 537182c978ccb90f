// What the IR and the dialects leave open about special floats.
#pragma once

#include "harness/inputs/special_values.h"
#include "interpreter/exec/facts.h"
#include "interpreter/ir/op.h"

namespace assay {

// What an op need not do as IEEE 754 does.
struct Licence {
  // The operands for which nothing is promised, if the program's inputs are special.
  enum class Range : uint8_t {
    none,
    hugeTerms,  // it sums, and another order may overflow elsewhere
    extremes,   // it multiplies in a chain or in a sum, and the same holds
    specials,
  };

  explicit Licence(ir::Op op, const OpFacts& facts);

  Range range = Range::none;
  bool flushesSubnormals = false;
  bool losesZeroSign = false;
};

}  // namespace assay
