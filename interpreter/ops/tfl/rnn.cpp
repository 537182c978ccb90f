// The recurrent layers other than the LSTM.
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/quantize.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/tfl/recurrence.h"

namespace assay::tfl {
namespace {

Kernel sequenceRnn(OpView& op) {
  if (!op.operandType(0).element.is(kReal)) refuseTypes(op);
  return [real = RealArithmetic(op, {}), state = State(op, 4), timeMajor = op.attr<bool>("time_major")](
             Context& context, const Tensor& x, const Tensor& weights, const Tensor& recurrentWeights,
             const Tensor& bias, const Tensor& initial) {
    const Sequence input(x, timeMajor);
    Tensor& hidden = state.in(context, initial, input.batch());
    return input.map(hidden, false, [&](int64_t time) {
      const Tensor fromInput = RealArithmetic::plus(real.weighted(input.at(time), weights), bias);
      math::requireSameShape(fromInput, hidden);
      hidden = real.activated(RealArithmetic::plus(fromInput, real.weighted(hidden, recurrentWeights)));
      return hidden;
    });
  };
}

// Each filter's memory drops its oldest feature and takes the new one. A unit is the sum of `rank` filters, each its
// memory weighted by time.
Tensor rememberAndWeigh(Tensor& memory, const Tensor& features, const Tensor& timeWeights, int64_t rank) {
  math::requireRank(timeWeights, 2, "the time weights");
  const int64_t batch = features.dim(0);
  const int64_t filters = features.dim(1);
  const int64_t length = timeWeights.dim(1);
  require(rank > 0 && filters % rank == 0, counted(filters, "filter"), " do not make units of rank ", rank);
  require(timeWeights.dim(0) == filters && length > 0 && memory.dim(1) == filters * length, "the state, ", memory,
          ", and the time weights, ", timeWeights, ", do not fit ", counted(filters, "filter"));
  const Tensor kept = math::sliceAlong(memory.reshaped({batch, filters, length}), 2, 1, length - 1);
  memory = math::concatenate(std::array{kept, features.reshaped({batch, filters, 1})}, 2);
  const ElementType type = memory.type().is(kReal) ? memory.type() : dtype::i64;
  const Tensor weighted = math::einsum(
      "bft,ft->bf", std::array{memory.type().is(kQuantized) ? centered(memory) : memory, timeWeights}, type);
  return math::reduce(weighted.reshaped({batch, filters / rank, rank}), {2}, math::Fold::sum);
}

Tensor rescaled(const Tensor& sums, Multiplier factor, const Affine& result) {
  std::vector<int32_t> values = toVector<int32_t>(sums);
  for (int32_t& value : values) value = factor(value);
  return result.stored(fromVector(dtype::i32, sums.shape(), values));
}

// The kernel asks for RELU, and then leaves it to the range of the result's type. Only TFLite Micro has the
// one for an int8 state: TFLite reads that as int16, past its end.
Kernel integerSvdf(OpView& op, Activation activation, int64_t rank) {
  const ElementType stored = op.operandType(4).element.storageType();
  if (!isStoredAs(op.operandType(0).element, {dtype::i8}) || !isHybridWeight(op.operandType(1).element) ||
      !isStoredAs(op.operandType(2).element, {stored}) ||
      !isStoredAs(op.operandType(4).element, {dtype::i8, dtype::i16}) ||
      !isStoredAs(op.resultType().element, {dtype::i8})) {
    refuseTypes(op);
  }
  verify(activation == Activation::relu, "the activation of a quantized SVDF must be RELU");
  const Affine remembered = operandAffine(op, 4);
  if (stored == dtype::i16 && remembered.zeroPoint != 0) unsupported("int16 with a zero point");
  const Affine result = resultAffine(op);
  const Multiplier toMemory =
      Multiplier::of(operandAffine(op, 0).scale * operandAffine(op, 1).scale / remembered.scale);
  const Multiplier toResult = Multiplier::of(remembered.scale * operandAffine(op, 2).scale / result.scale);
  return [=, state = State(op, 4)](Context& context, const Tensor& x, const Tensor& featureWeights,
                                   const Tensor& timeWeights, const Tensor* bias, const Tensor& initial) {
    static const auto kSum = math::Elementwise::binary([]<Integer T>(T a, T b) { return a + b; });
    math::requireRank(x, 2, "the input");
    const Tensor features = rescaled(centeredProducts(centered(x), featureWeights), toMemory, remembered);
    const Tensor units = rememberAndWeigh(state.in(context, initial, x.dim(0)), features, timeWeights, rank);
    if (bias != nullptr) requireAligned(units, *bias);
    return rescaled(bias == nullptr ? units : kSum(units, convert(*bias, dtype::i64)), toResult, result);
  };
}

Kernel svdf(OpView& op) {
  const RealArithmetic real(op, {});
  const auto rank = op.attr<int64_t>("rank");
  if (!op.operandType(0).element.is(kReal)) return integerSvdf(op, real.activation, rank);
  return [=, state = State(op, 4)](Context& context, const Tensor& x, const Tensor& featureWeights,
                                   const Tensor& timeWeights, const Tensor* bias, const Tensor& initial) {
    math::requireRank(x, 2, "the input");
    const Tensor units =
        rememberAndWeigh(state.in(context, initial, x.dim(0)), real.weighted(x, featureWeights),
                         timeWeights.type().is(kReal) ? timeWeights : math::dequantize(timeWeights), rank);
    return real.activated(bias == nullptr ? units : RealArithmetic::plus(units, *bias));
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflRnn(Registry& ops) {
  ops.add("tfl.svdf", tfl::svdf, Fact::orderFree);
  ops.add("tfl.unidirectional_sequence_rnn", tfl::sequenceRnn, Fact::orderFree | Accuracy::one);
}

}  // namespace assay
