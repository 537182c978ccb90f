// The elementwise Uniform* ops.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/quantize.h"
#include "interpreter/ops/tf/quantization/uniform_parameters.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

Tensor stored(const Tensor& levels, const UniformParameters& output, ElementType type) {
  const auto store = [&](int32_t level, int64_t channel) { return output.store(level, channel); };
  return convert(output.attributes.channels.map<int32_t>(levels, store), type);
}

// The engine passes through 32 bits before it clamps, so a quotient past them has no promised result.
Kernel quantize(OpView& op) {
  return [attributes = UniformAttributes(op, ""), type = resultElement(op, kQint)](
             const Tensor& x, const Tensor& scales, const Tensor& zeroPoints) {
    const UniformParameters output(attributes, x, scales, zeroPoints, /*anyScales=*/true);
    const Tensor quotients = attributes.channels.map<float>(x, [&](float value, int64_t channel) {
      return math::roundToInteger(value * (1 / output.scale(channel)), math::Ties::up);
    });
    const Tensor levels = storeLevels(quotients, dtype::qint32);
    Tensor result = stored(levels, output, type);
    copyMarks(levels, result);
    return result;
  };
}

Kernel dequantize(OpView& op) {
  return [attributes = UniformAttributes(op, "")](const Tensor& x, const Tensor& scales, const Tensor& zeroPoints) {
    const UniformParameters input(attributes, x, scales, zeroPoints);
    return attributes.channels.map<float>(input.centered(x),
                                          [&](float level, int64_t channel) { return level * input.scale(channel); });
  };
}

// The levels of `x` on the scales of `output`, as i32 and without zero points. `x` broadcasts to `shape` first.
Tensor rescaled(const Tensor& x, const UniformParameters& input, const UniformParameters& output, const Shape& shape) {
  std::optional<int64_t> axis = output.attributes.channels.axis();
  if (const std::optional<int64_t> own = input.attributes.channels.axis()) {
    const int64_t aligned = *own + std::ssize(shape) - x.rank();
    require(axis.value_or(aligned) == aligned, "an operand and the result are quantized along different axes");
    axis = aligned;
  }
  const Channels channels = axis ? Channels(*axis) : Channels();
  Tensor levels = math::broadcastTo(input.centered(x), shape);
  if (levels.size() == 0) return levels;
  std::vector<Rescale> rescales;
  for (int64_t channel = 0; channel < channels.count(levels); ++channel) {
    rescales.emplace_back(static_cast<double>(input.scale(channel)) / output.scale(channel));
  }
  return channels.map<int32_t>(levels, [&](int32_t level, int64_t channel) { return rescales[channel](level); });
}

Kernel requantize(OpView& op) {
  return [from = UniformAttributes(op, "input_"), to = UniformAttributes(op, "output_"),
          type = resultElement(op, kQint)](const Tensor& x, const Tensor& inputScales, const Tensor& inputZeroPoints,
                                           const Tensor& outputScales, const Tensor& outputZeroPoints) {
    const UniformParameters output(to, x, outputScales, outputZeroPoints);
    return stored(rescaled(x, {from, x, inputScales, inputZeroPoints}, output, x.shape()), output, type);
  };
}

// Each operand is rounded to the result's scale before they are added.
Kernel add(OpView& op) {
  return [left = UniformAttributes(op, "lhs_"), right = UniformAttributes(op, "rhs_"),
          to = UniformAttributes(op, "output_")](
             const Tensor& lhs, const Tensor& rhs, const Tensor& lhsScales, const Tensor& lhsZeroPoints,
             const Tensor& rhsScales, const Tensor& rhsZeroPoints, const Tensor& scales, const Tensor& zeroPoints) {
    static const auto kAdd = math::Elementwise::binary([](Integer auto x, Integer auto y) { return x + y; });
    math::verifySameType(lhs, rhs);
    const Shape shape = math::broadcastShape(lhs.shape(), rhs.shape());
    const UniformParameters output(to, Tensor::uninitialized(lhs.type(), shape), scales, zeroPoints);
    const Tensor sums = kAdd(rescaled(lhs, {left, lhs, lhsScales, lhsZeroPoints}, output, shape),
                             rescaled(rhs, {right, rhs, rhsScales, rhsZeroPoints}, output, shape));
    return stored(sums, output, lhs.type());
  };
}

Kernel clipByValue(OpView& op) {
  return [attributes = UniformAttributes(op, "")](const Tensor& x, const Tensor& min, const Tensor& max,
                                                  const Tensor& scales, const Tensor& zeroPoints) {
    static const auto kClip = math::Elementwise::ternary(
        [](Integer auto value, Integer auto low, Integer auto high) { return std::min(std::max(value, low), high); });
    attributes.channels.requireParameter(scales, x, "the scales");
    attributes.channels.requireParameter(zeroPoints, x, "the zero points");
    const auto bound = [&](const Tensor& given) {
      math::verifySameType(x, given);
      return convert(attributes.channels.spread(given, x, "a bound"), dtype::i32);
    };
    return convert(kClip(convert(x, dtype::i32), bound(min), bound(max)), x.type());
  };
}

}  // namespace

void addTfUniformQuantize(Registry& ops) {
  const Registry::Shared all(ops, elementwiseIn({0}));
  ops.add("tf.UniformDequantize", dequantize, {.types = kQint});
  ops.add("tf.UniformQuantize", quantize, {.types = kReal});
  ops.add("tf.UniformQuantizedAdd", add, {.types = kQint});
  ops.add("tf.UniformQuantizedClipByValue", clipByValue, {.types = kQint});
  ops.add("tf.UniformRequantize", requantize, {.types = kQint});
}

}  // namespace assay
