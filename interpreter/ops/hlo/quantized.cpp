#include "interpreter/ops/hlo/quantized.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/quantize.h"
#include "interpreter/ops/hlo/constraints.h"

namespace assay::hlo {
namespace {

// Rounding an f64 sum, product or quotient again gives what the narrower type's own arithmetic gives.
std::vector<double> roundedTo(ElementType type, const std::vector<double>& values) {
  return toVector<double>(fromVector(type, values));
}

Tensor quantize(const Tensor& x, ElementType type) {
  const Quantization& quantization = type.quantization();
  const ElementType expressed = quantization.expressed;
  const std::vector<double> scales = roundedTo(expressed, quantization.scales);
  const std::vector<double> zeroPoints =
      roundedTo(expressed, {quantization.zeroPoints.begin(), quantization.zeroPoints.end()});
  const math::QuantizedChannels channels(x.shape(), quantization);
  std::vector<double> values = toVector<double>(convert(x, expressed));
  channels.forEach([&](int64_t i, int64_t channel) { values[i] /= scales[channel]; });
  values = roundedTo(expressed, values);
  channels.forEach([&](int64_t i, int64_t channel) { values[i] += zeroPoints[channel]; });
  values = roundedTo(expressed, values);
  for (double& value : values) {
    value =
        std::nearbyint(std::clamp(value, static_cast<double>(quantization.min), static_cast<double>(quantization.max)));
  }
  return fromVector(type, x.shape(), values);
}

}  // namespace

ElementType expressedType(ElementType type) { return type.is(kQuantized) ? type.quantization().expressed : type; }

std::optional<int64_t> quantizedAxis(ElementType type) {
  return type.is(kQuantized) ? type.quantization().axis : std::nullopt;
}

Tensor dequantize(const Tensor& x) {
  if (!x.type().is(kQuantized)) return x;
  const Quantization& quantization = x.type().quantization();
  const std::vector<double> scales = roundedTo(quantization.expressed, quantization.scales);
  const math::QuantizedChannels channels(x.shape(), quantization);
  std::vector<double> values = toVector<double>(x);
  channels.forEach(
      [&](int64_t i, int64_t channel) { values[i] -= static_cast<double>(quantization.zeroPoints[channel]); });
  values = roundedTo(quantization.expressed, values);
  channels.forEach([&](int64_t i, int64_t channel) { values[i] *= scales[channel]; });
  return fromVector(quantization.expressed, x.shape(), values);
}

Tensor convertValues(const Tensor& x, ElementType type) {
  if (x.type() == type) return x;
  return type.is(kQuantized) ? quantize(dequantize(x), type) : convert(dequantize(x), type);
}

Kernel dequantizing(const OpView& op, Kernel kernel) {
  const auto isQuantized = [](const Type* type) { return type->element.is(kQuantized); };
  const std::vector<const Type*> results = resultTypes(op);
  if (std::ranges::none_of(operandTypes(op), isQuantized) && std::ranges::none_of(results, isQuantized)) return kernel;
  const Arity arity = kernel.arity();
  return Kernel::raw(arity, [=, kernel = std::move(kernel)](const Call& call) {
    Tensors operands = call.take(0, call.operands.size());
    for (Tensor& operand : operands) operand = dequantize(operand);
    Tensors values = kernel.run(call.context, std::move(operands), results.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (isQuantized(results[i])) values[i] = quantize(values[i], results[i]->element);
    }
    call.finish(std::move(values));
  });
}

Kernel moving(const OpView& op, Kernel kernel) {
  const ElementType moved = op.resultType().element;
  const auto isAlike = [&](const Type* type) { return !type->element.is(kQuantized) || type->element == moved; };
  return std::ranges::all_of(operandTypes(op), isAlike) ? kernel : dequantizing(op, std::move(kernel));
}

}  // namespace assay::hlo
