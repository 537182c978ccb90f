// How far from correct rounding another implementation of an op may be.
#pragma once

#include "harness/inputs/random.h"
#include "interpreter/exec/facts.h"
#include "interpreter/ir/op.h"

namespace assay {

// A float or complex result of `op` as an engine might give it. IEEE 754 binds sums and products; any other function
// may be off by a few units in the last place, even where it is exact. `operand` is the op's first.
Tensor approximated(const OpFacts& facts, const Tensor& operand, const Tensor& result, Random& random);

// The first operand of an op that scales it to levels or to a phase, as an engine might see it once it has. So a tie
// may fall either way.
Tensor approximatedLevels(const Tensor& operand, Random& random);

// Matrices near these, relative to each one's norm. A stable decomposition is the exact one of such a matrix.
Tensor approximatedMatrices(const Tensor& matrices, Random& random);

// Whether the op adds up terms in an order of the engine's choice, and some order of these operands' terms may round.
bool mayRoundInAnotherOrder(ir::Op op, const OpFacts& facts, std::span<const Tensor* const> operands);

// The bits of a result that another order of its terms leaves alone. Those of a long sum are fewer than its type's.
int bitsOfSum(const OpFacts& facts, std::span<const Tensor> operands, const Tensor& result);

}  // namespace assay
