#include "interpreter/ops/tfl/quantized.h"

#include <cmath>

#include "interpreter/math/quantize.h"

namespace assay::tfl {
namespace {

// A whole number, or an infinity, as far as 32 bits hold it.
int32_t saturated(float x) { return static_cast<int32_t>(std::fmin(std::fmax(double{x}, INT32_MIN), INT32_MAX)); }

}  // namespace

Affine::Affine(ElementType quantized, Clamp clamp) : type(quantized) {
  if (!type.is(kQuantized) || type.quantization().scales.size() != 1 || type.storageType() == dtype::u32) {
    unsupported("elements of type ", type, " where TFLite has one scale for the tensor");
  }
  scale = static_cast<float>(type.quantization().scales[0]);
  zeroPoint = static_cast<int32_t>(type.quantization().zeroPoints[0]);
  min = static_cast<int32_t>(type.storageType().lowestInteger());
  max = static_cast<int32_t>(type.storageType().highestInteger());
  const auto limit = [&](float real) { return std::round(real / scale) + static_cast<float>(zeroPoint); };
  min = std::clamp(saturated(limit(clamp.low)), min, max);
  max = std::clamp(saturated(limit(clamp.high)), min, max);
}

Tensor Affine::stored(const Tensor& centered) const {
  std::vector<int32_t> values = toVector<int32_t>(centered);
  for (int32_t& value : values) value = stored(value);
  return fromVector(type, centered.shape(), values);
}

Tensor centered(const Tensor& x) { return math::subtractZeroPoints(x, x.type().quantization(), dtype::i32); }

bool isQuantized(const OpView& op) {
  bool found = false;
  for (size_t i = 0; i < op.operandCount(); ++i) found = found || op.operandType(i).element.is(kQuantized);
  for (size_t i = 0; i < op.resultCount(); ++i) found = found || op.resultType(i).element.is(kQuantized);
  return found;
}

bool isStoredAs(ElementType type, Storages storages) {
  return type.is(kQuantized) && std::ranges::find(storages, type.storageType()) != storages.end();
}

void refuseTypes(const OpView& op) {
  const auto brief = [](ElementType type) {
    return type.is(kQuantized) ? concat("quantized ", type.storageType()) : concat(type);
  };
  std::string operands;
  for (size_t i = 0; i < op.operandCount(); ++i) operands += (i == 0 ? "" : ", ") + brief(op.operandType(i).element);
  unsupported("the element types (", operands, ") -> ", brief(op.resultType().element));
}

void expectStorage(const OpView& op, size_t operands, Storages storages) {
  const ElementType result = op.resultType().element;
  for (size_t i = 0; i <= operands; ++i) {
    const ElementType type = i < operands ? op.operandType(i).element : result;
    if (!isStoredAs(type, storages) || type.storageType() != result.storageType()) refuseTypes(op);
    if (type.storageType() == dtype::i16 && Affine(type).zeroPoint != 0) unsupported("int16 with a zero point");
  }
}

Kernel centeredKernel(const Affine& result, std::function<int64_t(int32_t)> function) {
  return [result, function = std::move(function)](const Tensor& x) {
    // Eight-bit values are few, so each is computed once.
    std::array<std::optional<int32_t>, 512> known;
    std::vector<int32_t> values = toVector<int32_t>(centered(x));
    for (int32_t& value : values) {
      std::optional<int32_t> unshared;
      std::optional<int32_t>& entry = value >= -256 && value < 256 ? known[value + 256] : unshared;
      if (!entry) entry = result.stored(function(value));
      value = *entry;
    }
    return fromVector(result.type, x.shape(), values);
  };
}

Kernel tabulatedKernel(const OpView& op, const std::function<float(float)>& function, bool roundsSpanOnce) {
  const Affine input = operandAffine(op);
  const Affine result = resultAffine(op);
  if (input.type.storageType() == dtype::i16) {
    const float span = roundsSpanOnce ? 65535 * result.scale : 32767 * result.scale + 32768 * result.scale;
    const math::PiecewiseLinear table(function, -32768 * input.scale, 32767 * input.scale, span);
    return centeredKernel(result, [table](int32_t x) { return table(static_cast<int16_t>(x)); });
  }
  return centeredKernel(result, [function, scale = input.scale, inverse = 1 / result.scale](int32_t x) {
    return saturated(std::round(function(scale * static_cast<float>(x)) * inverse));
  });
}

Kernel onStorage(const OpView& op, const Kernel& kernel) {
  if (!isQuantized(op)) return kernel;
  std::vector<ElementType> declared(op.resultCount());
  for (size_t i = 0; i < declared.size(); ++i) declared[i] = op.resultType(i).element;
  return Kernel::raw(kernel.arity(), [kernel, declared](const Call& call) {
    Tensors operands = call.take(0, call.operands.size());
    for (Tensor& operand : operands) {
      if (operand.type().is(kQuantized)) operand = operand.retyped(operand.type().storageType());
    }
    Tensors results = kernel.run(call.context, std::move(operands), declared.size());
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].type() == declared[i].storageType()) results[i] = results[i].retyped(declared[i]);
    }
    call.finish(std::move(results));
  });
}

Tensor storedZero(ElementType type) {
  return type.is(kQuantized) ? fromScalar(type.storageType(), Affine(type).zeroPoint) : Tensor(type);
}

}  // namespace assay::tfl
