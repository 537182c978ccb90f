// The fused LSTM ops, for one step and for a sequence, and their gradients. They compute in f64.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/decompose.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// What a step gives, in the order of the results.
enum Part : uint8_t { kInput, kState, kForget, kOutput, kCandidate, kSquashed, kHidden, kParts };

Tensors converted(std::span<const Tensor> tensors, ElementType type) {
  Tensors results;
  for (const Tensor& tensor : tensors) results.push_back(convert(tensor, type));
  return results;
}

void requireShape(const Tensor& x, const Shape& shape, std::string_view what) {
  require(x.shape() == shape, what, " must have the shape ", shape, ", got ", x);
}

double at(const Tensor& x, int64_t position) { return x.elements<double>()[position]; }
double& cell(Tensor& x, int64_t position) { return x.mutableElements<double>()[position]; }

Tensor product(const Tensor& a, const Tensor& b) { return math::matrixProduct(a, b, dtype::f64); }

struct Options {
  Options(OpView& op, bool second)
      : peepholes(op.attr("use_peephole", false)),
        forgetBias(second ? 0 : op.attr("forget_bias", 1.0)),
        clip(op.attr("cell_clip", second ? 0.0 : 3.0)),
        forgetFirst(second) {}

  bool peepholes;
  double forgetBias;
  double clip;
  bool forgetFirst;  // the weights of the forget gate come before the candidate's
};

class Lstm {
 public:
  // From the input, the state, the hidden state, the weights, the three peepholes and the bias.
  Lstm(const Options& options, std::span<const Tensor> operands, int64_t inputRank)
      : options_(options), weights_(operands[3]), peepholes_(operands.subspan(4, 3)), bias_(operands[7]) {
    math::requireRank(operands[0], inputRank, "the input");
    math::requireRank(operands[1], 2, "the state");
    cells_ = operands[1].dim(1);
    shape_ = {operands[0].dim(-2), cells_};
    requireShape(operands[1], shape_, "the state");
    requireShape(operands[2], shape_, "the hidden state");
    requireShape(weights_, {operands[0].dim(-1) + cells_, 4 * cells_}, "the weights");
    requireShape(bias_, {4 * cells_}, "the bias");
    for (const Tensor& peephole : peepholes_) {
      if (options.peepholes) requireShape(peephole, {cells_}, "a peephole");
    }
  }

  Tensors step(const Tensor& x, const Tensor& state, const Tensor& hidden) const {
    const Tensor sums = product(math::concatenate(Tensors{x, hidden}, 1), weights_);
    Tensors parts(kParts, Tensor(dtype::f64, shape_));
    for (int64_t i = 0; i < state.size(); ++i) {
      const auto sum = [&](Part gate) { return at(sums, place(gate, i)) + at(bias_, place(gate, i % cells_)); };
      const auto logistic = [](double value) { return 1 / (1 + std::exp(-value)); };
      const double input = logistic(sum(kInput) + peek(0, i, at(state, i)));
      const double forget = logistic(sum(kForget) + options_.forgetBias + peek(1, i, at(state, i)));
      const double candidate = std::tanh(sum(kCandidate));
      double next = input * candidate + forget * at(state, i);
      if (options_.clip > 0) next = std::clamp(next, -options_.clip, options_.clip);
      const double output = logistic(sum(kOutput) + peek(2, i, next));
      const std::array values{input, next, forget, output, candidate, std::tanh(next), std::tanh(next) * output};
      for (size_t part = 0; part < kParts; ++part) cell(parts[part], i) = values[part];
    }
    return parts;
  }

  // Gives the gradient of the gates' sums, takes `stateGradient` back one step, and adds to those of the peepholes.
  Tensor stepBack(std::span<const Tensor> parts, const Tensor& state, Tensor& stateGradient,
                  const Tensor& hiddenGradient, Tensors& peepholeGradients) const {
    for (const Tensor& part : parts) requireShape(part, shape_, "a result of the forward step");
    requireShape(stateGradient, shape_, "the state's gradient");
    requireShape(hiddenGradient, shape_, "the hidden state's gradient");
    Tensor gates(dtype::f64, {shape_[0], 4 * cells_});
    for (int64_t i = 0; i < state.size(); ++i) {
      const auto value = [&](Part part) { return at(parts[part], i); };
      const auto logisticSlope = [&](Part part) { return value(part) * (1 - value(part)); };
      const auto tanhSlope = [&](Part part) { return 1 - value(part) * value(part); };
      const double output = logisticSlope(kOutput) * at(hiddenGradient, i) * value(kSquashed);
      const double next =
          tanhSlope(kSquashed) * at(hiddenGradient, i) * value(kOutput) + at(stateGradient, i) + peek(2, i, output);
      const double input = logisticSlope(kInput) * next * value(kCandidate);
      const double forget = logisticSlope(kForget) * next * at(state, i);
      cell(gates, place(kInput, i)) = input;
      cell(gates, place(kCandidate, i)) = tanhSlope(kCandidate) * next * value(kInput);
      cell(gates, place(kForget, i)) = forget;
      cell(gates, place(kOutput, i)) = output;
      cell(stateGradient, i) = next * value(kForget) + peek(0, i, input) + peek(1, i, forget);
      if (!options_.peepholes) continue;
      cell(peepholeGradients[0], i % cells_) += input * at(state, i);
      cell(peepholeGradients[1], i % cells_) += forget * at(state, i);
      cell(peepholeGradients[2], i % cells_) += output * value(kState);
    }
    return gates;
  }

  Tensors peepholeZeros() const {
    Tensors zeros;
    for (const Tensor& peephole : peepholes_) zeros.emplace_back(dtype::f64, peephole.shape());
    return zeros;
  }

 private:
  // Where a gate of the element `i` of the state stands among the sums.
  int64_t place(Part gate, int64_t i) const {
    const int64_t middle = (gate == kForget) == options_.forgetFirst ? 1 : 2;
    return (i / cells_ * 4 + (gate == kInput ? 0 : gate == kOutput ? 3 : middle)) * cells_ + i % cells_;
  }

  double peek(size_t peephole, int64_t i, double value) const {
    return options_.peepholes ? value * at(peepholes_[peephole], i % cells_) : 0;
  }

  Options options_;
  Tensor weights_;
  std::span<const Tensor> peepholes_;
  Tensor bias_;
  int64_t cells_;
  Shape shape_;
};

Tensors widened(const Tensors& operands, size_t count) {
  verify(operands.size() == count, "takes ", counted(count, "float operand"), ", got ", operands.size());
  return converted(operands, dtype::f64);
}

void requireSteps(int64_t steps, const Tensor& x) {
  require(steps >= 0 && steps <= x.dim(0), "the input ", x, " does not have ", steps, " steps");
}

void add(Tensor& sum, const Tensor& term) {
  for (int64_t i = 0; i < term.size(); ++i) cell(sum, i % sum.size()) += at(term, i);
}

Kernel lstmCell(OpView& op) {
  return [options = Options(op, false)](const Tensors& given) {
    const Tensors operands = widened(given, 8);
    return converted(Lstm(options, operands, 2).step(operands[0], operands[1], operands[2]), given[0].type());
  };
}

Kernel lstmCellGradient(OpView& op) {
  return [options = Options(op, false)](const Tensors& given) {
    Tensors operands = widened(given, 16);
    const Lstm lstm(options, operands, 2);
    Tensors results = lstm.peepholeZeros();
    const Tensor gates =
        lstm.stepBack(std::span(operands).subspan(8, 6), operands[1], operands[14], operands[15], results);
    results.insert(results.begin(), {operands[14], gates});
    return converted(results, given[0].type());
  };
}

// After the last step the two states are zero, and the other results are not written.
template <bool Second>
Kernel blockLstm(OpView& op) {
  return [options = Options(op, Second)](int64_t steps, const Tensors& given) {
    const Tensors operands = widened(given, 8);
    const Lstm lstm(options, operands, 3);
    const Tensor& x = operands[0];
    requireSteps(steps, x);
    const Shape shape{x.dim(0), x.dim(1), operands[1].dim(1)};
    Tensors results(kParts, Tensor(dtype::f64, shape));
    Tensors parts(kParts);
    parts[kState] = operands[1];
    parts[kHidden] = operands[2];
    for (int64_t time = 0; time < steps; ++time) {
      parts = lstm.step(math::itemAlong(x, 0, time), parts[kState], parts[kHidden]);
      for (size_t part = 0; part < kParts; ++part)
        math::copyRun(parts[part], 0, results[part], time * parts[part].size(), parts[part].size());
    }
    results = converted(results, given[0].type());
    std::vector<Mark> marks(results[0].size(), Mark::free);
    std::fill_n(marks.begin(), steps * operands[1].size(), Mark{});
    for (const Part part : {kInput, kForget, kOutput, kCandidate, kSquashed}) results[part].setMarks(marks);
    return results;
  };
}

template <bool Second>
Kernel blockLstmGradient(OpView& op) {
  return [options = Options(op, Second)](int64_t steps, const Tensors& given) {
    const Tensors operands = widened(given, 17);
    const Lstm lstm(options, operands, 3);
    const Tensor& x = operands[0];
    requireSteps(steps, x);
    const std::span<const Tensor> history = std::span(operands).subspan(8);
    for (const Tensor& sequence : history)
      requireShape(sequence, {x.dim(0), x.dim(1), operands[1].dim(1)}, "a sequence");
    const auto zeros = [&](size_t operand) { return Tensor(dtype::f64, operands[operand].shape()); };
    auto [input, state, hidden, weights, bias] = std::array{zeros(0), zeros(1), zeros(2), zeros(3), zeros(7)};
    Tensors peepholes = lstm.peepholeZeros();
    const Tensor transposed = math::transposeMatrices(operands[3]);
    for (int64_t time = steps; time-- > 0;) {
      Tensors parts;
      for (const Tensor& sequence : history) parts.push_back(math::itemAlong(sequence, 0, time));
      const auto earlier = [&](Part part, const Tensor& first) {
        return time == 0 ? first : math::itemAlong(history[part], 0, time - 1);
      };
      add(state, parts[kParts]);
      add(hidden, parts[kParts + 1]);
      const Tensor gates = lstm.stepBack(parts, earlier(kState, operands[1]), state, hidden, peepholes);
      const Tensor joined = math::concatenate(Tensors{math::itemAlong(x, 0, time), earlier(kHidden, operands[2])}, 1);
      add(weights, product(math::transposeMatrices(joined), gates));
      add(bias, gates);
      const Tensor spread = product(gates, transposed);
      const Tensor toInput = math::sliceAlong(spread, 1, 0, x.dim(2));
      math::copyRun(toInput, 0, input, time * toInput.size(), toInput.size());
      hidden = math::sliceAlong(spread, 1, x.dim(2), hidden.dim(1));
    }
    return converted(Tensors{input, state, hidden, weights, peepholes[0], peepholes[1], peepholes[2], bias},
                     given[0].type());
  };
}

}  // namespace

void addTfLstm(Registry& ops) {
  const Registry::Shared all(ops, Fact::orderFree | Accuracy::one);
  constexpr OpTraits kFloats{.types = kReal, .typedOperand = 1};
  ops.add("tf.BlockLSTM", blockLstm<false>, kFloats);
  ops.add("tf.BlockLSTMGrad", blockLstmGradient<false>, kFloats);
  ops.add("tf.BlockLSTMGradV2", blockLstmGradient<true>, kFloats);
  ops.add("tf.BlockLSTMV2", blockLstm<true>, kFloats);
  ops.add("tf.LSTMBlockCell", lstmCell, kFloats);
  ops.add("tf.LSTMBlockCellGrad", lstmCellGradient, kFloats);
}

}  // namespace assay
