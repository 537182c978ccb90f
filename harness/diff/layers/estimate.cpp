#include "harness/diff/layers/estimate.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/quantize.h"
#include "interpreter/value/marks.h"

namespace assay::layers {

bool isNumeric(ElementType type) { return type.is(kReal | kQuantized | kInteger | kBoolean) && type.isPlain(); }

bool isNarrowFloat(ElementType type) { return type.is(kReal) && type.bits() < 32; }

Tensor realValues(const Tensor& tensor) {
  if (!tensor.type().is(kQuantized | kReal)) return tensor;
  return withoutMarks(convert(tensor.type().is(kReal) ? tensor : math::dequantize(tensor), dtype::f32));
}

Floats::Floats(const Tensor& tensor) {
  if (!tensor) return;
  tensor_ = std::make_shared<const Tensor>(convert(realValues(tensor), dtype::f32));
  data_ = tensor_->elements<float>().data();
  size_ = tensor_->size();
}

float Floats::largest() const {
  return math::greatestOf(size_, [data = data_](size_t at) {
    return std::array{std::abs(data[at]) < HUGE_VALF ? std::abs(data[at]) : 0};
  })[0];
}

double Floats::rootMeanSquare() const {
  const auto [sum] = math::sumsOf(size_, [data = data_](size_t at) {
    const double finite = std::abs(data[at]) < HUGE_VALF ? data[at] : 0;
    return std::array{finite * finite};
  });
  return size_ == 0 ? 0 : std::sqrt(sum / static_cast<double>(size_));
}

double stepOf(ElementType type) {
  return type.is(kQuantized) && type.quantization().scales.size() == 1 ? type.quantization().scales[0] : 0;
}

Interval rangeOf(ElementType type) {
  const double step = stepOf(type);
  if (step == 0) return {-HUGE_VAL, HUGE_VAL};
  const Quantization& levels = type.quantization();
  const auto real = [&](int64_t level) { return step * static_cast<double>(level - levels.zeroPoints[0]); };
  return {real(levels.min), real(levels.max)};
}

Estimate estimateOfConstant(const Tensor& constant) {
  Estimate estimate{realValues(constant)};
  const ElementType type = constant.type();
  if (type.is(kQuantized)) {
    const Quantization& levels = type.quantization();
    estimate.radius = Tensor::uninitialized(dtype::f32, constant.shape());
    const std::span<float> radius = estimate.radius.mutableElements<float>();
    math::QuantizedChannels(constant.shape(), levels).forEach([&](int64_t at, int64_t channel) {
      radius[at] = static_cast<float>(levels.scales[channel] / 2);
    });
  } else if (isNarrowFloat(type)) {
    const Floats values(estimate.value);
    const double roundoff = std::ldexp(1, -type.precision());
    const double least = type.smallestNormal();
    estimate.radius = tabulate(constant.shape(), [&](size_t at) {
      return std::isfinite(values[at]) ? roundoff * std::max<double>(std::abs(values[at]), least) : 0;
    });
  }
  return estimate;
}

Estimate clipped(Estimate estimate, ElementType type) {
  if (stepOf(type) == 0) return estimate;
  const Interval range = rangeOf(type);
  const auto inside = [low = static_cast<float>(range.low), high = static_cast<float>(range.high)](float x) {
    return clampTo(x, low, high);
  };
  const Floats values(estimate.value);
  const Floats radius(estimate.radius);
  const Shape shape = estimate.value.shape();
  return {tabulate(shape, [&](size_t at) { return inside(values[at]); }),
          tabulate(shape,
                   [&](size_t at) {
                     return radius[at] + (std::isfinite(values[at]) ? std::abs(values[at] - inside(values[at])) : 0);
                   }),
          estimate.isBounded};
}

}  // namespace assay::layers
