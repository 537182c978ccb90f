// How far from correct rounding an engine's own arithmetic may be.
#pragma once

#include "checkers/equivalence.h"
#include "harness/inputs/random.h"
#include "interpreter/ir/op.h"

namespace assay {

// A float or complex result of `op` as an engine might give it. A computed zero may have either sign. IEEE 754 binds
// sums and products; any other function may be off by a few units in the last place, even where it is exact.
Tensor approximated(ir::Op op, const Tensor& result, Random& random);

// The first operand of an op that scales it to levels or to a phase, as an engine might see it once it has. So a tie
// may fall either way. Absent for any other op.
Tensor approximatedOperand(ir::Op op, std::span<const Tensor* const> operands, Random& random);

// An engine may round more often than the oracle does, and cannot be run with jitter to see how much. This stands in
// for that: the engine's result `got`, moved by a few dozen units in the last place of f32, or of f64 if it is that.
Roundings roundingsOfEngine(const Tensor& want, const Tensor& got, const Tensors& inputs);

}  // namespace assay
