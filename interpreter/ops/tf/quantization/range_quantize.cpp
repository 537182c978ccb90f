// QuantizeV2 and Dequantize, which describe a quantization by the range of floats that it covers.
#include <algorithm>
#include <cfloat>

#include "interpreter/exec/registry.h"
#include "interpreter/math/quantize.h"
#include "interpreter/ops/tf/quantization/channels.h"

namespace assay {
namespace {

enum class Mode : uint8_t { minCombined, minFirst, scaled };

struct Range {
  float min;
  float max;
};

// The real number of a stored one is (stored + shift) * scale + offset.
struct Decoding {
  float scale;
  float shift = 0;
  float offset = 0;
};

class Scheme {
 public:
  Scheme(OpView& op, ElementType type)
      : channels(op, "axis"),
        mode(static_cast<Mode>(op.choice("mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"}, "MIN_COMBINED"))),
        steps_(std::ldexp(1.0, type.bits()) - 1),
        lowest_(static_cast<float>(type.lowestInteger())),
        highest_(static_cast<float>(type.highestInteger())),
        scaledLowest_(lowest_ + (op.attr("narrow_range", false) ? 1.0F : 0.0F)) {}

  std::vector<Range> ranges(const Tensor& x, const Tensor& min, const Tensor& max) const {
    for (const Tensor* bound : {&min, &max}) {
      if (channels.axis() || bound->size() != 1) channels.requireParameter(*bound, x, "a bound of the range");
    }
    require(mode != Mode::minFirst || min.size() == 1, "the mode MIN_FIRST takes one range for the whole tensor");
    std::vector<Range> ranges;
    for (int64_t i = 0; i < min.size(); ++i) ranges.push_back({min.elements<float>()[i], max.elements<float>()[i]});
    return ranges;
  }

  // The levels for each unit. SCALED widens the range to the one that they cover.
  float fit(Range& range) const {
    if (mode != Mode::scaled) return range.min == range.max ? 0 : static_cast<float>(steps_ / (range.max - range.min));
    const float perUnit = std::min(scaledLowest_ * range.min > 0 ? scaledLowest_ / range.min : FLT_MAX,
                                   highest_ * range.max > 0 ? highest_ / range.max : FLT_MAX);
    range = {scaledLowest_ / perUnit, highest_ / perUnit};
    return perUnit;
  }

  float level(float x, Range range, float perUnit, math::Ties ties) const {
    if (mode == Mode::minFirst) {
      constexpr float kLargestInt32 = 2147483520;
      const float level = std::round(x * perUnit) - (std::round(range.min * perUnit) - lowest_);
      return std::min(std::max(level, lowest_), std::min(highest_, kLargestInt32));
    }
    const float clamped = std::max(std::min(x, range.max), range.min);
    if (mode == Mode::scaled) return math::roundToInteger(clamped * perUnit, ties);
    return math::roundToInteger((clamped - range.min) * perUnit + lowest_, lowest_ < 0 ? ties : math::Ties::up);
  }

  Decoding decoding(Range range) const {
    if (mode == Mode::minCombined) return {(range.max - range.min) / (highest_ - lowest_), -lowest_, range.min};
    if (mode == Mode::scaled) {
      return {lowest_ == 0 ? range.max / highest_ : std::max(range.min / scaledLowest_, range.max / highest_)};
    }
    const auto scale = static_cast<float>((range.max - range.min) / steps_);
    const float first = range.min == range.max ? range.min : std::round(range.min / scale) * scale;
    return {.scale = scale, .offset = first - lowest_ * scale};
  }

  Channels channels;
  Mode mode;

 private:
  double steps_;
  float lowest_;
  float highest_;
  float scaledLowest_;
};

// So that it holds zero and is not a single point.
Range widened(Range given, float leastWidth) {
  const float min = std::min(0.0F, given.min);
  const float width = std::max({1.0F, std::abs(given.min), std::abs(given.max)}) * leastWidth;
  return {min, std::max({0.0F, given.max, min + width})};
}

Kernel quantize(OpView& op) {
  const ElementType type = resultElement(op, kQint);
  const Scheme scheme(op, type);
  const bool toEven = op.choice("round_mode", {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"}, "HALF_AWAY_FROM_ZERO") == 1;
  require(!toEven || scheme.mode == Mode::scaled, "only the mode SCALED rounds HALF_TO_EVEN");
  const math::Ties ties = toEven ? math::Ties::toEven : math::Ties::awayFromZero;
  const auto leastWidth = static_cast<float>(op.attr("ensure_minimum_range", 0.01));
  return [=](const Tensor& x, const Tensor& min, const Tensor& max) -> Tensors {
    std::vector<Range> ranges = scheme.ranges(x, min, max);
    std::vector<float> perUnit;
    std::vector<float> mins;
    std::vector<float> maxes;
    for (Range& range : ranges) {
      require(!(range.max < range.min), "min_range ", range.min, " must not be above max_range ", range.max);
      range = widened(range, leastWidth);
      perUnit.push_back(scheme.fit(range));
      mins.push_back(range.min);
      maxes.push_back(range.max);
    }
    const Tensor levels = scheme.channels.map<float>(
        x, [&](float value, int64_t channel) { return scheme.level(value, ranges[channel], perUnit[channel], ties); });
    const Shape shape = scheme.channels.axis() ? min.shape() : Shape{};
    return {storeLevels(levels, type), fromVector(dtype::f32, shape, mins), fromVector(dtype::f32, shape, maxes)};
  };
}

Kernel dequantize(OpView& op) {
  const ElementType type = resultElement(op, kReal);
  const Scheme scheme(op, op.operandType(0).element);
  require(type == dtype::f32 || scheme.mode == Mode::minCombined, "only the mode MIN_COMBINED gives ", type);
  return [=](const Tensor& x, const Tensor& min, const Tensor& max) {
    std::vector<Decoding> decodings;
    for (const Range range : scheme.ranges(x, min, max)) decodings.push_back(scheme.decoding(range));
    const Tensor values = scheme.channels.map<float>(x, [&](float stored, int64_t channel) {
      const auto [scale, shift, offset] = decodings[channel];
      return (stored + shift) * scale + offset;
    });
    return convert(values, type);
  };
}

}  // namespace

void addTfRangeQuantize(Registry& ops) {
  ops.add("tf.Dequantize", dequantize, {.types = kQint}, elementwiseIn({0}));
  ops.add("tf.QuantizeV2", quantize, {.types = kReal}, elementwiseIn({0}) | Fact::scalesToLevels);
}

}  // namespace assay
