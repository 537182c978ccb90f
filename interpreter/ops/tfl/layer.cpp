#include "interpreter/ops/tfl/layer.h"

#include <cmath>

#include "interpreter/math/contract.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/value/cause.h"

namespace assay::tfl {
namespace {

using math::Elementwise;

void requireBias(const Tensor& bias, int64_t channels) {
  require(bias.size() == channels, "the bias, ", bias, ", does not fit ", channels, " channels");
}

bool hasZeroPoint(ElementType type) {
  return std::ranges::any_of(type.quantization().zeroPoints, [](int64_t zeroPoint) { return zeroPoint != 0; });
}

// Rewrites an item as centered int8 values that just cover its range, and returns their scale.
float quantizeItem(std::span<float> item, bool asymmetric) {
  float low = 0;
  float high = 0;
  for (const float x : item) {
    if (!std::isfinite(x)) unsupported("a hybrid op cannot quantize ", double{x});
    low = std::min(low, x);
    high = std::max(high, x);
  }
  if (low == high) return 1;
  const auto rounded = [](float x) { return std::trunc(x + std::copysign(0.5F, x)); };
  if (!asymmetric) {
    const float reach = std::max(-low, high);
    for (float& x : item) x = std::clamp(rounded(x * (127 / reach)), -127.0F, 127.0F);
    return reach / 127;
  }
  // The zero point is reckoned from the end of the range that is nearer to zero.
  const double step = double{high - low} / 255;
  const double ideal = 128 - low / step < 127 + high / step ? -128 - low / step : 127 - high / step;
  const auto zeroPoint = static_cast<float>(std::round(std::clamp(ideal, -128.0, 127.0)));
  const auto scale = static_cast<float>(step);
  for (float& x : item) x = std::clamp(zeroPoint + rounded(x * (1 / scale)), -128.0F, 127.0F) - zeroPoint;
  return scale;
}

Tensor hybridSums(const Tensor& input, const Tensor& weights, const Contraction& contract, const LayerRules& rules) {
  const Quantization& quantization = weights.type().quantization();
  if (!isHybridWeight(weights.type()) || (quantization.axis && quantization.axis != rules.channelAxis)) {
    throwError(ErrorKind::unsupported,
               isHybridWeight(weights.type()) && rules.channelAxis ? Cause::weightsAxis : Cause::unstated,
               {"float operands with weights of type ", weights.type()});
  }
  Shape itemsShape = input.shape();
  if (!itemsShape.empty())
    std::fill(rules.itemsAreRows ? itemsShape.end() - 1 : itemsShape.begin() + 1, itemsShape.end(), 1);
  Tensor itemScales(dtype::f32, itemsShape);
  const std::span<float> scales = itemScales.mutableElements<float>();
  std::vector<float> values = toVector<float>(input);
  for (size_t item = 0; item < scales.size(); ++item) {
    const size_t length = values.size() / scales.size();
    scales[item] = quantizeItem(std::span(values).subspan(item * length, length), rules.asymmetric);
  }

  static const auto kProduct = Elementwise::binary([]<Real T>(T x, T y) { return x * y; });
  const Tensor sums = convert(
      math::integerSums(fromVector(dtype::i32, input.shape(), values), centered(weights), contract, rules.channelAxis),
      dtype::f32);
  const Tensor weightScales = fromVector(dtype::f32, quantization.scales);
  return convert(rules.scalesInTurn ? kProduct(kProduct(sums, weightScales), itemScales)
                                    : kProduct(sums, kProduct(itemScales, weightScales)),
                 input.type());
}

}  // namespace

Tensor rowProducts(const Tensor& input, const Tensor& weights, ElementType type) {
  return math::matrixProduct(input, weights, type, {.rhs = true});
}

bool isHybridWeight(ElementType type) {
  return isStoredAs(type, {dtype::i8, ElementType::integer(4, true)}) && !hasZeroPoint(type);
}

Tensor realSums(const Tensor& input, const Tensor& weights, const Contraction& contract, const LayerRules& rules) {
  if (weights.type().is(kQuantized)) return hybridSums(input, weights, contract, rules);
  return contract(input, weights, input.type());
}

Layer::Layer(OpView& op, Clamp clamp, LayerRules rules) : clamp_(clamp), rules_(rules) {
  const ElementType input = op.operandType(rules.input).element;
  const ElementType weights = op.operandType(1).element;
  const ElementType result = op.resultType().element;
  const size_t biasIndex = std::max<size_t>(rules.input, 1) + 1;
  const ElementType bias = biasIndex < op.operandCount() ? op.operandType(biasIndex).element : dtype::none;
  if (input.is(kReal)) {
    op.ignore({"quantized_bias_type"});
    const bool weightsFit = weights.is(kReal) || isHybridWeight(weights);
    if (!weightsFit || result != input || (bias != dtype::none && !bias.is(kReal))) refuseTypes(op);
    return;
  }

  const bool isUnsigned = isStoredAs(input, {dtype::u8});
  if (!isStoredAs(input, {dtype::i8, dtype::u8, dtype::i16})) refuseTypes(op);
  if (!isStoredAs(result, {input.storageType(), isUnsigned ? dtype::i16 : dtype::none})) refuseTypes(op);
  if (!isStoredAs(weights, {input.storageType()}) &&
      (isUnsigned || !isStoredAs(weights, {dtype::i8, ElementType::integer(4, true)}))) {
    refuseTypes(op);
  }
  if (bias != dtype::none && !bias.storageType().is(kSigned)) refuseTypes(op);
  const Quantization& quantization = weights.quantization();
  const bool perChannel = quantization.scales.size() > 1;
  if (perChannel && (isUnsigned || quantization.axis != rules.channelAxis)) {
    throwError(ErrorKind::unsupported, !isUnsigned && rules.channelAxis ? Cause::weightsAxis : Cause::unstated,
               {"weights of ", weights.storageType(), " with a scale for each index of axis ", *quantization.axis});
  }
  if (!isUnsigned && (perChannel || !rules.weightsHaveZeroPoint) && hasZeroPoint(weights)) {
    throwError(ErrorKind::unsupported, Cause::weightsZeroPoint, {"signed weights with a zero point"});
  }

  result_.emplace(result, clamp);
  wide_ = input.bits() == 16 && op.attr("quantized_bias_type", dtype::i64) == dtype::i64;
  const double inputScale = Affine(input).scale;
  for (const double scale : quantization.scales) {
    const double product = inputScale * static_cast<float>(scale);
    const bool rounded = isUnsigned || (rules.roundsScaleProduct && !perChannel);
    toResult_.push_back(Multiplier::of((rounded ? static_cast<float>(product) : product) / result_->scale));
  }
}

Tensor Layer::operator()(const Tensor& input, const Tensor& weights, const Tensor* bias,
                         const Contraction& contract) const {
  if (result_) {
    const Tensor sums = math::integerSums(centered(input), centered(weights), contract, rules_.channelAxis);
    return math::requantize(sums, requantization(bias, sums.dim(-1)));
  }
  Tensor sums = realSums(input, weights, contract, rules_);
  if (bias == nullptr) return clamp_(std::move(sums));
  requireBias(*bias, sums.dim(-1));
  const Tensor offsets = convert(bias->reshaped({bias->size()}), sums.type());
  return clamp_(std::move(sums), offsets);
}

Tensor Layer::convolve(const Tensor& input, const Tensor& weights, const Tensor* bias,
                       const math::Convolution& convolution) const {
  if (result_) {
    return math::convolveQuantized(input, weights, convolution, requantization(bias, weights.dim(*rules_.channelAxis)));
  }
  return (*this)(input, weights, bias, [&](const Tensor& x, const Tensor& filter, ElementType type) {
    return math::convolve(x, filter, convolution, type);
  });
}

// The bias counts in units of the sums, whatever scale its type declares.
math::Requantization Layer::requantization(const Tensor* bias, int64_t channels) const {
  if (bias != nullptr) requireBias(*bias, channels);
  std::vector<Multiplier> factors = toResult_;
  factors.resize(channels, toResult_[0]);
  return {.biases = bias == nullptr ? Ints(channels) : toVector<int64_t>(*bias),
          .factors = std::move(factors),
          .wide = wide_,
          .type = result_->type,
          .zeroPoint = result_->zeroPoint,
          .min = result_->min,
          .max = result_->max};
}

}  // namespace assay::tfl
