// What the Uniform* ops share: scales and zero points that come as operands, and rescaling in fixed point.
#pragma once

#include "interpreter/ops/tf/quantization/channels.h"

namespace assay {

// Of one operand or result, as the attributes `prefix`quantization_axis, _min_val and _max_val give them.
struct UniformAttributes {
  UniformAttributes(OpView& op, std::string_view prefix);

  Channels channels;
  int64_t min;
  int64_t max;
};

struct UniformParameters {
  // Scales that do not fit `x` are a run-time error, as without `anyScales` are those that are not positive.
  UniformParameters(const UniformAttributes& attributes, const Tensor& x, const Tensor& givenScales,
                    const Tensor& givenZeroPoints, bool anyScales = false);

  // A pair for the whole tensor serves every channel.
  float scale(int64_t channel) const { return scales[scales.size() == 1 ? 0 : channel]; }
  int32_t zeroPoint(int64_t channel) const { return zeroPoints[zeroPoints.size() == 1 ? 0 : channel]; }
  // Adds the zero point, wrapping at 32 bits, and clamps.
  int32_t store(int32_t level, int64_t channel) const;

  // stored - zeroPoint, as i32.
  Tensor centered(const Tensor& stored) const;

  UniformAttributes attributes;
  std::vector<float> scales;
  std::vector<int32_t> zeroPoints;
};

// Multiplies by a positive number held to 31 bits. The product is rounded once, ties going up, and saturates.
class Rescale {
 public:
  explicit Rescale(double factor);
  int32_t operator()(int32_t x) const;

 private:
  int64_t multiplier_;
  int shift_;
};

}  // namespace assay
