#include "interpreter/ops/tf/quantization/uniform_parameters.h"

#include <algorithm>
#include <cmath>

namespace assay {

UniformAttributes::UniformAttributes(OpView& op, std::string_view prefix)
    : channels(op, concat(prefix, "quantization_axis")),
      min(op.attr<int64_t>(concat(prefix, "quantization_min_val"))),
      max(op.attr<int64_t>(concat(prefix, "quantization_max_val"))) {
  require(min == static_cast<int32_t>(min) && max == static_cast<int32_t>(max), "the quantized range from ", min,
          " to ", max, " must fit in 32 bits");
}

UniformParameters::UniformParameters(const UniformAttributes& attributes, const Tensor& x, const Tensor& givenScales,
                                     const Tensor& givenZeroPoints, bool anyScales)
    : attributes(attributes), scales(toVector<float>(givenScales)), zeroPoints(toVector<int32_t>(givenZeroPoints)) {
  attributes.channels.requireParameter(givenScales, x, "the scales");
  attributes.channels.requireParameter(givenZeroPoints, x, "the zero points");
  for (const float scale : scales) require(anyScales || scale > 0, "the scale ", scale, " must be positive");
}

int32_t UniformParameters::store(int32_t level, int64_t channel) const {
  const int32_t shifted = level + zeroPoint(channel);
  return static_cast<int32_t>(std::max(std::min<int64_t>(shifted, attributes.max), attributes.min));
}

Tensor UniformParameters::centered(const Tensor& stored) const {
  // The engine reads a stored level through f32, so a large one is rounded, and one that rounds to 2^31 wraps.
  return attributes.channels.map<int32_t>(stored, [&](int32_t x, int64_t channel) {
    return static_cast<int32_t>(static_cast<int64_t>(static_cast<float>(x)) - zeroPoint(channel));
  });
}

Rescale::Rescale(double factor) {
  require(std::isfinite(factor) && factor > 0, "the ratio of the scales, ", factor, ", must be positive and finite");
  int exponent = 0;
  multiplier_ = std::llround(std::ldexp(std::frexp(factor, &exponent), 31));
  if (multiplier_ > INT32_MAX) {
    multiplier_ /= 2;
    ++exponent;
  }
  if (exponent < -31) multiplier_ = 0;
  if (exponent > 30) multiplier_ = INT32_MAX;
  shift_ = 31 - std::clamp(exponent, -31, 30);
}

int32_t Rescale::operator()(int32_t x) const {
  const int64_t rounded = (x * multiplier_ + (int64_t{1} << (shift_ - 1))) >> shift_;
  return static_cast<int32_t>(std::clamp<int64_t>(rounded, INT32_MIN, INT32_MAX));
}

}  // namespace assay
