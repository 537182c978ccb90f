// Changes values while a program runs, as another legal rounding might. To learn what depends on an element, give it
// Mark::traced (value/marks.h) and look for that mark on the results.
#pragma once

#include "interpreter/ir/op.h"

namespace assay {

class Perturber {
 public:
  virtual ~Perturber() = default;
  // A result or block argument has taken a value, and the observer has seen it. What is left there is what ops read.
  virtual void perturbValue(ir::Value value, Tensor& tensor) = 0;
  // The op is about to run, and the observer has seen its operands. Later users of an operand see a change too.
  virtual void perturbOperands(ir::Op op, std::span<Tensor* const> operands) = 0;
};

}  // namespace assay
