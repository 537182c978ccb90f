// The LSTM ops: where each keeps its weights and state, and how it walks through time.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tfl/lstm_cell.h"

namespace assay::tfl {
namespace {

using Operands = std::span<const Tensor>;

// From 17 operands: four input weights, four recurrent ones, three peepholes, four biases and the projection's two.
LstmWeights weightsIn(Operands operands, Operands normalizations, Operands auxiliaries) {
  LstmWeights weights{.gates = {}, .projection = operands[15], .projectionBias = operands[16]};
  for (size_t index = 0; index < 4; ++index) {
    LstmWeights::Gate& gate = weights.gates[index];
    gate.input = operands[index];
    gate.recurrent = operands[4 + index];
    if (index != LstmWeights::kCandidate) gate.peephole = operands[8 + std::min<size_t>(index, 2)];
    gate.bias = operands[11 + index];
    if (!normalizations.empty()) gate.normalization = normalizations[index];
    if (!auxiliaries.empty()) gate.auxiliary = auxiliaries[index];
    const bool coupled = index == LstmWeights::kInput && !gate.input && !gate.recurrent;
    require(coupled || (gate.input && gate.recurrent && gate.bias), "gate ", index, " lacks its weights or its bias");
  }
  return weights;
}

// The operands of one direction: the input, 17 for the weights, the two states, and perhaps four for normalization.
class Unidirectional {
 public:
  explicit Unidirectional(OpView& op) : output_(op, 18), cell_(op, 19), type_(op.resultType().element) {
    verify(op.operandCount() == 20 || op.operandCount() == 24, "takes 20 or 24 operands, got ", op.operandCount());
    if (op.operandType(0).element.is(kReal)) {
      op.ignore({"input_to_input_intermediate", "input_to_forget_intermediate", "input_to_cell_intermediate",
                 "input_to_output_intermediate", "effective_hidden_scale_intermediate"});
      step_ = realLstmStep(op);
      return;
    }
    expectStorage(op, 1, {dtype::i8});
    for (const size_t index : {1, 2, 3, 4, 5, 6, 7, 8, 16}) {
      const ElementType weights = op.operandType(index).element;
      if (weights != dtype::none && !isHybridWeight(weights)) refuseTypes(op);
    }
    if (!isStoredAs(op.operandType(18).element, {dtype::i8}) || !isStoredAs(op.operandType(19).element, {dtype::i16})) {
      refuseTypes(op);
    }
    step_ = integerLstmStep(op);
  }

  Tensor operator()(Context& context, Operands operands, const Sequence& input) const {
    const LstmWeights weights = weightsIn(operands.subspan(1), operands.subspan(20), {});
    Tensor& output = output_.in(context, operands[18], input.batch());
    Tensor& cell = cell_.in(context, operands[19], input.batch());
    const Tensor outputs = input.map(output, false, [&](int64_t time) {
      step_(weights, input.at(time), {}, output, cell);
      return output;
    });
    return type_.is(kQuantized) ? outputs.retyped(type_) : outputs;
  }

 private:
  State output_;
  State cell_;
  ElementType type_;
  LstmStep step_;
};

Kernel sequenceLstm(OpView& op) {
  op.ignore({"diagonal_recurrent_tensors"});  // the ranks show it
  return [lstm = Unidirectional(op), timeMajor = op.attr<bool>("time_major")](
             Context& context, const Tensors& operands) { return lstm(context, operands, {operands[0], timeMajor}); };
}

Kernel lstm(OpView& op) {
  op.choice("kernel_type", {"FULL"}, "FULL");
  // The region, if it is not empty, spells the same step out for calibration.
  if (op.regionCount() > 0 && !op.op().regions()[0].blocks().empty()) op.region(0);
  return [lstm = Unidirectional(op)](Context& context, const Tensors& operands) {
    const Tensor& x = operands[0];
    if (x.rank() != 2) return lstm(context, operands, {x, true});
    return math::itemAlong(lstm(context, operands, {x.reshaped({1, x.dim(0), x.dim(1)}), true}), 0, 0);
  };
}

// The operands are the input, 17 weights for each direction, two states for each, the auxiliary input, and four
// weights on it for each direction. Without those weights the auxiliary input is what the backward direction reads.
Kernel bidirectionalLstm(OpView& op) {
  verify(op.operandCount() == 48, "takes 48 operands, got ", op.operandCount());
  if (!op.operandType(0).element.is(kReal)) refuseTypes(op);
  const std::array states{State(op, 35), State(op, 36), State(op, 37), State(op, 38)};
  return [states, step = realLstmStep(op), timeMajor = op.attr<bool>("time_major"), resultCount = op.resultCount(),
          merged = op.attr<bool>("merge_outputs")](Context& context, const Tensors& operands) {
    const bool weighsAuxiliary = static_cast<bool>(operands[41]);
    require(operands[39] || !weighsAuxiliary, "there are auxiliary weights, but no auxiliary input");
    const Sequence auxiliary(operands[39] ? operands[39] : operands[0], timeMajor);
    Tensors results;
    for (const size_t direction : {0, 1}) {
      const Sequence input = direction == 1 && !weighsAuxiliary ? auxiliary : Sequence(operands[0], timeMajor);
      const LstmWeights weights =
          weightsIn(Operands(operands).subspan(1 + 17 * direction), {}, Operands(operands).subspan(40 + 4 * direction));
      Tensor& output = states[2 * direction].in(context, operands[35 + 2 * direction], input.batch());
      Tensor& cell = states[2 * direction + 1].in(context, operands[36 + 2 * direction], input.batch());
      results.push_back(input.map(output, direction == 1, [&](int64_t time) {
        step(weights, input.at(time), auxiliary.at(time), output, cell);
        return output;
      }));
    }
    if (merged) {
      results[0] = math::concatenate(results, 2);
      results[1].markUnspecified();
      if (resultCount == 1) results.pop_back();
    }
    return results;
  };
}

// The gates' sums, in the order of LstmWeights. The op has the candidate's before the forget gate's.
Tensors splitGates(const Tensor& sums, const Tensor& cell) {
  math::requireRank(cell, 2, "the cell state");
  require(sums.shape() == Shape{cell.dim(0), 4 * cell.dim(1)}, "the sums, ", sums, ", are not four gates for ", cell);
  Tensors gates = math::unstack(sums.reshaped({cell.dim(0), 4, cell.dim(1)}), 1);
  std::swap(gates[1], gates[2]);
  return gates;
}

// Inputs and outputs span [-1, 1), the sums are in Q3 and the cell in Q4, whatever their types declare.
Kernel quantizedBasicLstm(OpView& op) {
  expectStorage(op, 3, {dtype::u8});
  if (!isStoredAs(op.operandType(4).element, {dtype::i16}) || op.resultCount() != 4) refuseTypes(op);
  verify(std::abs(std::log2(operandAffine(op, 4).scale) + 11) < 1e-3, "the cell state's scale must be 2^-11");
  const Multiplier toQ3 = Multiplier::of(4096 * operandAffine(op, 3).scale);
  // Here alone the shift to the right rounds ties up.
  const int shift = std::max(-toQ3.exponent, 0);
  const auto finish = math::Elementwise::binary([=]<std::same_as<int64_t> T>(T sum, T bias) -> T {
    const T unshifted = toQ3.shifted(shift)(static_cast<int32_t>(sum + bias));
    return math::saturate<int16_t>((unshifted + (T{1} << shift >> 1)) >> shift);
  });
  return onStorage(op, [finish, weightsType = op.operandType(2).element](
                           const Tensor& x, Tensor output, const Tensor& weights, const Tensor& bias, Tensor cell) {
    static const auto kCentered = math::Elementwise::unary([](Integer auto value) { return value - 128; });
    const Tensor joined = math::concatenate(std::array{x, output}, 1);
    const Tensor products = centeredProducts(kCentered(convert(joined, dtype::i32)), weights.retyped(weightsType));
    requireAligned(products, bias);
    const Tensor sums = convert(finish(products, convert(bias, dtype::i64)), dtype::i16);
    math::requireSameShape(output, cell);
    quantizedBasicLstmStep(splitGates(sums, cell), output, cell);
    return Tensors{output, cell, joined, sums};
  });
}

// One matrix of weights on the input joined to the last output. It also gives that join, and the gates' sums.
Kernel basicLstm(OpView& op) {
  op.choice("kernel_type", {"BASIC"}, "BASIC");
  op.ignore({"asymmetric_quantize_inputs"});
  if (fusedActivation(op, "TANH") != Activation::tanh || op.attr("cell_clip", 0.0) != 0 ||
      op.attr("proj_clip", 0.0) != 0) {
    unsupported("clips, or an activation other than TANH, which TFLite's kernel for this op would leave out");
  }
  if (isQuantized(op)) return quantizedBasicLstm(op);
  return [](const Tensor& x, const Tensor& output, const Tensor& weights, const Tensor& bias, const Tensor& cell) {
    static const auto kOpened =
        math::Elementwise::binary([]<Real T>(T gate, T value) { return value / (1 + std::exp(-math::wide(gate))); });
    const auto squashed = [](const Tensor& values) { return RealArithmetic::activated(values, Activation::tanh); };
    const Tensor joined = math::concatenate(std::array{x, output}, 1);
    const Tensor sums = RealArithmetic::plus(rowProducts(joined, weights, x.type()), bias);
    const Tensors gates = splitGates(sums, cell);
    const Tensor next =
        RealArithmetic::plus(kOpened(gates[LstmWeights::kInput], squashed(gates[LstmWeights::kCandidate])),
                             kOpened(gates[LstmWeights::kForget], cell));
    return Tensors{kOpened(gates[LstmWeights::kOutput], squashed(next)), next, joined, sums};
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflLstm(Registry& ops) {
  const Registry::Shared all(ops, Fact::orderFree | Accuracy::one);
  using namespace tfl;
  ops.add("tfl.basic_lstm", basicLstm);
  ops.add("tfl.bidirectional_sequence_lstm", bidirectionalLstm);
  ops.add("tfl.lstm", lstm);
  ops.add("tfl.unidirectional_sequence_lstm", sequenceLstm);
}

}  // namespace assay
