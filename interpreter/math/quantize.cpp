#include "interpreter/math/quantize.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/value/marks.h"

namespace assay::math {

QuantizedChannels::QuantizedChannels(const Shape& shape, const Quantization& quantization)
    : size(elementCount(shape)), inner(size) {
  if (quantization.axis) {
    const AxisSplit split(shape, *quantization.axis);
    length = split.length;
    inner = split.inner;
  }
  require(std::ssize(quantization.scales) == length && std::ssize(quantization.zeroPoints) == length, "the shape ",
          shape, " needs ", counted(length, "scale"), " and as many zero points, got ", quantization.scales.size(),
          " and ", quantization.zeroPoints.size());
}

Tensor quantize(const Tensor& x, const Quantization& quantization, QuantizeRule rule) {
  const QuantizedChannels channels(x.shape(), quantization);
  Tensor stored = Tensor::uninitialized(dtype::i64, x.shape());
  int64_t* out = stored.mutableElements<int64_t>().data();
  const auto lowest = static_cast<double>(quantization.min);
  const auto highest = static_cast<double>(quantization.max);
  MarkBuffer marks(x.size());
  withComputeType<kReal>(x.type(), [&]<class T>() {
    const Tensor input = convert(x, elementTypeOf<T>());
    const T* in = input.elements<T>().data();
    channels.forEach([&](int64_t position, int64_t channel) {
      const int64_t zeroPoint = quantization.zeroPoints[channel];
      const T scaled = in[position] / static_cast<T>(quantization.scales[channel]);
      const double level = roundToInteger(scaled, rule.ties) + static_cast<double>(zeroPoint);
      if (std::isnan(level)) {
        marks.set(position, Mark::free);
        out[position] = zeroPoint;
      } else {
        out[position] = level >= highest ? quantization.max : static_cast<int64_t>(std::max(level, lowest));
      }
    });
  });
  marks.moveTo(stored);
  return convert(stored, quantization.storage);
}

Tensor quantize(const Tensor& x, ElementType type, QuantizeRule rule) {
  return quantize(x, type.quantization(), rule).retyped(type);
}

Tensor dequantize(const Tensor& stored, const Quantization& quantization) {
  const QuantizedChannels channels(stored.shape(), quantization);
  return withComputeType<kReal>(quantization.expressed, [&]<class T>() {
    Tensor values = convert(subtractZeroPoints(stored, quantization, dtype::i64), elementTypeOf<T>());
    T* out = values.mutableElements<T>().data();
    channels.forEach([&](int64_t at, int64_t channel) { out[at] *= static_cast<T>(quantization.scales[channel]); });
    return convert(values, quantization.expressed);
  });
}

Tensor dequantize(const Tensor& x) { return dequantize(x, x.type().quantization()); }

Tensor subtractZeroPoints(const Tensor& stored, const Quantization& quantization, ElementType type) {
  const QuantizedChannels channels(stored.shape(), quantization);
  Tensor values = convert(stored, type);
  if (std::ranges::all_of(quantization.zeroPoints, [](int64_t zeroPoint) { return zeroPoint == 0; })) return values;
  const auto subtract = [&]<class T>(std::span<T> elements) {
    T* out = elements.data();
    channels.forEach([&](int64_t at, int64_t channel) { out[at] -= static_cast<T>(quantization.zeroPoints[channel]); });
  };
  if (type == dtype::i32) {
    subtract(values.mutableElements<int32_t>());
  } else {
    subtract(values.mutableElements<int64_t>());
  }
  return values;
}

NudgedRange::NudgedRange(float wantedMin, float wantedMax, int64_t bits, bool narrow) {
  require(bits >= 2 && bits <= 16, "the number of bits must be from 2 to 16, got ", bits);
  const float lowest = narrow ? 1 : 0;
  const auto highest = static_cast<float>((1 << bits) - 1);
  steps = highest - lowest;
  scale = (wantedMax - wantedMin) / steps;
  const float zeroPoint = std::round(std::clamp(lowest - wantedMin / scale, lowest, highest));
  min = (lowest - zeroPoint) * scale;
  max = (highest - zeroPoint) * scale;
}

}  // namespace assay::math
