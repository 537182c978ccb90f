// What became of one input.
#pragma once

#include "checkers/equivalence.h"
#include "harness/diff/behavior.h"

namespace assay {

struct Trial {
  enum class Standing : uint8_t {
    compared,
    raised,  // BEFORE raises, so AFTER is free
    stuck,   // one of them met a limit or an unsupported op
  };

  bool isFinding() const { return standing == Standing::compared && agreement >= Agreement::special; }

  Standing standing = Standing::compared;
  // BEFORE took far more than on any healthy input, so AFTER may have met a limit for want of patience.
  bool isOutsized = false;
  Agreement agreement = Agreement::identical;
  Finding finding;  // at the element that agrees least, unless rounding explains it
  double allowed = 0;
  // For each of BEFORE's values, as ResultJudge::agreements gives them.
  std::vector<std::vector<Agreement>> agreements;
  Tensors leaves;
  Tensors inputs;  // as they were before any run; set once it is a counterexample
  Behavior before;
  Behavior after;
};

}  // namespace assay
