// One step of an LSTM, in float, hybrid or integer arithmetic.
#pragma once

#include "interpreter/ops/tfl/recurrence.h"

namespace assay::tfl {

// Any of these tensors but the weights of the last three gates may be absent. Without weights for the input gate,
// it is one less the forget gate.
struct LstmWeights {
  struct Gate {
    Tensor input;
    Tensor recurrent;
    Tensor peephole;
    Tensor bias;
    Tensor normalization;
    Tensor auxiliary;
  };
  enum : uint8_t { kInput, kForget, kCandidate, kOutput };

  std::array<Gate, 4> gates;
  Tensor projection;
  Tensor projectionBias;
};

// Advances the two states, [batch, outputs] and [batch, cells]. The auxiliary input may be absent.
using LstmStep = std::function<void(const LstmWeights& weights, const Tensor& input, const Tensor& auxiliary,
                                    Tensor& output, Tensor& cell)>;

// These read the op's attributes. The integer step has int8 inputs, weights and outputs, and int16 gates and cells.
LstmStep realLstmStep(OpView& op);
LstmStep integerLstmStep(OpView& op);

// The step of tfl.basic_lstm in uint8, from the sums of its four gates in Q3. The cell is in Q4.
void quantizedBasicLstmStep(const Tensors& gates, Tensor& output, Tensor& cell);

}  // namespace assay::tfl
