#include "interpreter/ops/tfl/lstm_cell.h"

#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"

namespace assay::tfl {
namespace {

using math::Elementwise;
using math::saturate;
using Gate = LstmWeights::Gate;

// A limit of 0 stands for none.
Clamp clipAt(OpView& op, std::string_view attribute) {
  const auto limit = static_cast<float>(op.attr(attribute, 0.0));
  verify(limit >= 0, attribute, " is negative");
  return limit > 0 ? Clamp{-limit, limit} : Clamp{};
}

// To a mean of 0 and a variance of 1 in each row.
Tensor standardized(const Tensor& x) {
  std::vector<double> values = toVector<double>(x);
  const auto length = static_cast<size_t>(x.dim(1));
  for (size_t start = 0; start < values.size(); start += length) {
    const std::span row = std::span(values).subspan(start, length);
    double mean = 0;
    double variance = 0;
    for (const double value : row) mean += value / static_cast<double>(length);
    for (const double value : row) variance += (value - mean) * (value - mean) / static_cast<double>(length);
    for (double& value : row) value = (value - mean) / std::sqrt(variance + 1e-8);
  }
  return fromVector(x.type(), x.shape(), values);
}

class RealStep : RealArithmetic {
 public:
  explicit RealStep(OpView& op)
      : RealArithmetic(op, "TANH"), cellClip_(clipAt(op, "cell_clip")), projectionClip_(clipAt(op, "proj_clip")) {}

  void operator()(const LstmWeights& weights, const Tensor& input, const Tensor& auxiliary, Tensor& output,
                  Tensor& cell) const {
    static const auto kLogistic = Elementwise::unary([](Real auto x) { return 1 / (1 + std::exp(-math::wide(x))); });
    static const auto kComplement = Elementwise::unary([](Real auto x) { return 1 - x; });
    const auto sums = [&](size_t index) { return gateSums(weights.gates[index], input, auxiliary, output, cell); };
    const Tensor forget = kLogistic(sums(LstmWeights::kForget));
    const bool coupled = !weights.gates[LstmWeights::kInput].input;
    const Tensor admit = coupled ? kComplement(forget) : kLogistic(sums(LstmWeights::kInput));
    cell = cellClip_(plus(times(forget, cell), times(admit, activated(sums(LstmWeights::kCandidate)))));
    Tensor hidden = times(kLogistic(sums(LstmWeights::kOutput)), activated(cell));
    if (weights.projection) {
      hidden = weighted(hidden, weights.projection);
      hidden = projectionClip_(weights.projectionBias ? plus(hidden, weights.projectionBias) : hidden);
    }
    math::requireSameShape(hidden, output);
    output = hidden;
  }

 private:
  Tensor gateSums(const Gate& gate, const Tensor& input, const Tensor& auxiliary, const Tensor& output,
                  const Tensor& cell) const {
    Tensor sums = weighted(input, gate.input);
    math::requireSameShape(sums, cell);
    if (gate.bias && !gate.normalization) sums = plus(sums, gate.bias);
    if (gate.auxiliary) sums = plus(sums, weighted(auxiliary, gate.auxiliary));
    // A vector of recurrent weights is a diagonal matrix.
    sums = plus(sums, gate.recurrent.rank() == 1 ? times(output, gate.recurrent) : weighted(output, gate.recurrent));
    if (gate.peephole) sums = plus(sums, times(cell, gate.peephole));
    return gate.normalization ? plus(times(standardized(sums), gate.normalization), gate.bias) : sums;
  }

  Clamp cellClip_;
  Clamp projectionClip_;
};

using Values = std::vector<int32_t>;

// The vector's elements, once for each row of the matrix.
Values forEachRow(const Tensor& matrix, const Tensor& vector) {
  requireAligned(matrix, vector);
  Values values = toVector<int32_t>(vector);
  const size_t length = values.size();
  values.resize(matrix.size());
  for (size_t i = length; i < values.size(); ++i) values[i] = values[i - length];
  return values;
}

float scaleOf(const Tensor& x) { return Affine(x.type()).scale; }

// Layer normalization, through values with 10 more bits.
void normalize(Values& sums, const Gate& gate, const Tensor& cell) {
  const Values coefficients = forEachRow(cell, gate.normalization);
  const Values bias = forEachRow(cell, gate.bias);
  const Multiplier toQ3 = Multiplier::of(scaleOf(gate.normalization)).shifted(12);
  const int32_t leastVariance = std::max(1, static_cast<int32_t>(10000 * scaleOf(gate.normalization)));
  const int64_t length = cell.dim(1);
  for (int64_t start = 0; start < cell.size(); start += length) {
    int64_t total = 0;
    int64_t squares = 0;
    for (const int64_t value : std::span(sums).subspan(start, length)) {
      total += value;
      squares += value * value;
    }
    const int64_t mean = total * 1024 / length;
    const auto variance = static_cast<int32_t>((squares * ((1 << 20) / length) - mean * mean) / (1 << 20));
    const Multiplier inverseDeviation = math::fixedInverseRoot(variance < 1 ? leastVariance : variance);
    for (int64_t i = start; i < start + length; ++i) {
      const int32_t scaled = inverseDeviation(static_cast<int32_t>(sums[i] * 1024 - mean)) * coefficients[i] + bias[i];
      sums[i] = saturate<int16_t>(toQ3(math::timesPowerOfTwo(scaled, -10)));
    }
  }
}

class IntegerStep {
 public:
  explicit IntegerStep(OpView& op)
      : cellClip_(clipAt(op, "cell_clip")),
        projectionClip_(clipAt(op, "proj_clip")),
        hidden_(intermediate(op, "effective_hidden_scale_intermediate")) {
    op.ignore({"asymmetric_quantize_inputs"});
    if (fusedActivation(op, "TANH") != Activation::tanh) unsupported("an integer LSTM whose activation is not TANH");
    const std::array names{"input_to_input_intermediate", "input_to_forget_intermediate", "input_to_cell_intermediate",
                           "input_to_output_intermediate"};
    for (size_t gate = 0; gate < names.size(); ++gate) gateTypes_[gate] = intermediate(op, names[gate]);
    const double octaves = std::log2(operandAffine(op, 19).scale);
    cellIntegerBits_ = 15 + static_cast<int>(std::lround(octaves));
    verify(std::abs(octaves - std::round(octaves)) < 1e-3 && cellIntegerBits_ >= 0 && cellIntegerBits_ <= 6,
           "the cell state's scale must be a power of two from 2^-15 to 2^-9");
  }

  void operator()(const LstmWeights& weights, const Tensor& input, const Tensor& /*auxiliary*/, Tensor& output,
                  Tensor& cell) const {
    const auto gate = [&](size_t index) { return gateValues(weights.gates[index], index, input, output, cell); };
    const Values forget = gate(LstmWeights::kForget);
    const Values candidate = gate(LstmWeights::kCandidate);
    const Values admit = weights.gates[LstmWeights::kInput].input ? gate(LstmWeights::kInput) : Values();
    Values state = toVector<int32_t>(cell);
    const int32_t cellLimit = limitOf<int16_t>(cellClip_, scaleOf(cell));
    for (size_t i = 0; i < state.size(); ++i) {
      const int32_t admitted = (admit.empty() ? 32767 - forget[i] : admit[i]) * candidate[i];
      const int32_t sum =
          math::timesPowerOfTwo(forget[i] * state[i], -15) + math::timesPowerOfTwo(admitted, -15 - cellIntegerBits_);
      state[i] = std::clamp<int32_t>(saturate<int16_t>(sum), -cellLimit, cellLimit);
    }
    cell = fromVector(cell.type(), cell.shape(), state);

    const Multiplier toHidden = Multiplier::of(static_cast<float>(0x1p-30 / hidden_.scale));
    // Before a projection the zero point is subtracted and not added, which moves where the values saturate.
    Affine hiddenType = hidden_;
    if (weights.projection) hiddenType.zeroPoint = -hidden_.zeroPoint;
    Values values = gate(LstmWeights::kOutput);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] =
          hiddenType.stored(toHidden(values[i] * math::fixedTanh(static_cast<int16_t>(state[i]), cellIntegerBits_)));
    }
    if (weights.projection) {
      for (int32_t& value : values) value -= hiddenType.zeroPoint;
    }
    const Tensor hidden = fromVector(dtype::i32, cell.shape(), values);
    const Tensor result = weights.projection ? projected(weights, hidden, Affine(output.type())) : hidden;
    math::requireSameShape(result, output);
    output = convert(result, output.type());
  }

 private:
  static ElementType intermediate(OpView& op, std::string_view name) { return op.attr<Type>(name).element; }

  // A clip in storage steps. One that rounds down to 0 is none.
  template <class T>
  static int32_t limitOf(Clamp clip, float scale) {
    const float steps = std::min<float>(clip.high / scale, std::numeric_limits<T>::max());
    return std::isinf(clip.high) || steps < 1 ? INT32_MAX : static_cast<int32_t>(steps);
  }

  // In Q0. Each term is rescaled, and saturates, on its own.
  Values gateValues(const Gate& gate, size_t index, const Tensor& input, const Tensor& output,
                    const Tensor& cell) const {
    const float scale = gate.normalization ? Affine(gateTypes_[index]).scale : 0x1p-12F;
    Values sums(cell.size());
    const auto add = [&](const Values& terms, float termScale) {
      const Multiplier toGate = Multiplier::of(termScale / scale);
      for (size_t i = 0; i < sums.size(); ++i) sums[i] = saturate<int16_t>(int64_t{sums[i]} + toGate(terms[i]));
    };
    add(biased(centered(input), gate.input, gate.normalization ? Tensor() : gate.bias, cell),
        scaleOf(gate.input) * scaleOf(input));
    add(biased(centered(output), gate.recurrent, {}, cell), scaleOf(gate.recurrent) * scaleOf(output));
    if (gate.peephole) {
      // TFLite takes the cells' rows to be as long as the output's, even after a projection.
      if (output.size() > cell.size()) unsupported("integer peepholes with more outputs than cells");
      const Values peephole = forEachRow(cell, gate.peephole);
      Values terms(sums.size());
      for (int64_t i = 0; i < output.size(); ++i) terms[i] = peephole[i % output.dim(1)] * cell.elements<int16_t>()[i];
      add(terms, std::ldexp(scaleOf(gate.peephole), cellIntegerBits_ - 15));
    }
    if (gate.normalization) normalize(sums, gate, cell);
    const auto function = index == LstmWeights::kCandidate ? math::fixedTanh<int16_t> : math::fixedLogistic<int16_t>;
    for (int32_t& sum : sums) sum = function(static_cast<int16_t>(sum), 3);
    return sums;
  }

  // The products must have the shape of `like`.
  static Values biased(const Tensor& x, const Tensor& weights, const Tensor& bias, const Tensor& like) {
    const Tensor products = centeredProducts(x, weights);
    math::requireSameShape(products, like);
    Values sums = toVector<int32_t>(products);
    if (bias) std::ranges::transform(sums, forEachRow(products, bias), sums.begin(), std::plus());
    return sums;
  }

  Tensor projected(const LstmWeights& weights, const Tensor& hidden, const Affine& output) const {
    const Tensor like(output.type, {hidden.dim(0), weights.projection.dim(0)});
    const Multiplier toOutput = Multiplier::of(scaleOf(weights.projection) * hidden_.scale / output.scale);
    // The clip is applied to stored values, whatever the zero point.
    const int32_t limit = limitOf<int8_t>(projectionClip_, output.scale);
    Values values = biased(hidden, weights.projection, weights.projectionBias, like);
    for (int32_t& value : values) value = std::clamp(output.stored(toOutput(value)), -limit, limit);
    return fromVector(output.type, like.shape(), values);
  }

  Clamp cellClip_;
  Clamp projectionClip_;
  Affine hidden_;
  std::array<ElementType, 4> gateTypes_;
  int cellIntegerBits_;
};

}  // namespace

LstmStep realLstmStep(OpView& op) { return RealStep(op); }

LstmStep integerLstmStep(OpView& op) { return IntegerStep(op); }

void quantizedBasicLstmStep(const Tensors& gates, Tensor& output, Tensor& cell) {
  const std::span<int16_t> state = cell.mutableElements<int16_t>();
  const std::span<uint8_t> hidden = output.mutableElements<uint8_t>();
  for (size_t i = 0; i < state.size(); ++i) {
    const auto sum = [&](size_t gate) { return gates[gate].elements<int16_t>()[i]; };
    const auto opened = [&](size_t gate, int16_t x) {
      return math::fixedProduct(math::fixedLogistic(sum(gate), 3), x);
    };
    const int16_t admitted = opened(LstmWeights::kInput, math::fixedTanh(sum(LstmWeights::kCandidate), 3));
    state[i] = saturate<int16_t>(math::timesPowerOfTwo(admitted, -4) + opened(LstmWeights::kForget, state[i]));
    const int16_t value = opened(LstmWeights::kOutput, math::fixedTanh(math::timesPowerOfTwo(state[i], 1), 3));
    hidden[i] = saturate<uint8_t>(math::timesPowerOfTwo(value, -8) + 128);
  }
}

}  // namespace assay::tfl
