// Ops that round floats to the levels of a quantization and give floats back, and their gradients.
#include <algorithm>
#include <limits>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/quantize.h"
#include "interpreter/math/reduce.h"
#include "interpreter/ops/tf/quantization/channels.h"

namespace assay {
namespace {

// A gradient is multiplied by 0 where it is stopped, so an infinite one becomes NaN there.
Tensor masked(const Tensor& gradient, const Tensor& mask) {
  static const auto kMultiply = math::Elementwise::binary([](Real auto x, Real auto y) { return x * y; });
  math::requireSameShape(gradient, mask);
  return kMultiply(gradient, convert(mask, gradient.type()));
}

struct Levels : math::NudgedRange {
  Levels(float wantedMin, float wantedMax, int64_t bits, bool narrow)
      : NudgedRange(wantedMin, wantedMax, bits, narrow),
        unset(wantedMin == 0 && wantedMax == 0),
        inverseScale(steps / (wantedMax - wantedMin)),
        zero(std::floor(-min * inverseScale + 0.5F)) {}

  float round(float x, bool divides) const {
    if (unset) return 0;
    const float above = std::max(std::min(x, max), min) - min;
    return std::floor((divides ? above / scale : above * inverseScale) - zero + 0.5F) * scale;
  }

  bool unset;  // variables that training has not reached yet
  float inverseScale;
  float zero;
};

class FakeQuant {
 public:
  FakeQuant(OpView& op, Channels channels)
      : channels_(channels), bits_(op.attr("num_bits", 8)), narrow_(op.attr("narrow_range", false)) {
    require(bits_ >= 2 && bits_ <= 16, "num_bits must be from 2 to 16, got ", bits_);
  }

  // Only FakeQuantWithMinMaxVars divides by the scale; the others multiply by its inverse.
  Tensor round(const Tensor& x, const Tensor& min, const Tensor& max, bool divides) const {
    const std::vector<Levels> levels = levelsOf(x, min, max);
    return channels_.map<float>(x, [&](float value, int64_t channel) { return levels[channel].round(value, divides); });
  }

  // With respect to the input, the minimum and the maximum.
  Tensors gradients(const Tensor& gradient, const Tensor& x, const Tensor& min, const Tensor& max) const {
    const std::vector<Levels> levels = levelsOf(x, min, max);
    const auto where = [&](bool (*holds)(float, const Levels&)) {
      return masked(gradient, channels_.map<float>(x, [&](float value, int64_t c) { return holds(value, levels[c]); }));
    };
    const auto sum = [&](const Tensor& terms) { return math::reduce(terms, channels_.otherAxes(x), math::Fold::sum); };
    return {where([](float value, const Levels& l) { return l.unset || (value >= l.min && value <= l.max); }),
            sum(where([](float value, const Levels& l) { return !l.unset && value < l.min; })),
            sum(where([](float value, const Levels& l) { return !l.unset && value > l.max; }))};
  }

 private:
  std::vector<Levels> levelsOf(const Tensor& x, const Tensor& min, const Tensor& max) const {
    verify(x.type() == dtype::f32, "the input must hold f32, got ", x);
    channels_.requireParameter(min, x, "min");
    channels_.requireParameter(max, x, "max");
    std::vector<Levels> levels;
    for (int64_t i = 0; i < min.size(); ++i) {
      levels.emplace_back(min.elements<float>()[i], max.elements<float>()[i], bits_, narrow_);
    }
    return levels;
  }

  Channels channels_;
  int64_t bits_;
  bool narrow_;
};

std::pair<Tensor, Tensor> rangeAttributes(OpView& op) {
  const auto min = static_cast<float>(op.attr("min", -6.0));
  const auto max = static_cast<float>(op.attr("max", 6.0));
  require(min < max, "min ", min, " must be less than max ", max);
  return {Tensor::scalar(min), Tensor::scalar(max)};
}

Kernel fakeQuantArgs(OpView& op) {
  return [quant = FakeQuant(op, {}), range = rangeAttributes(op)](const Tensor& x) {
    return quant.round(x, range.first, range.second, false);
  };
}

Kernel fakeQuantArgsGradient(OpView& op) {
  return [quant = FakeQuant(op, {}), range = rangeAttributes(op)](const Tensor& gradient, const Tensor& x) {
    return quant.gradients(gradient, x, range.first, range.second)[0];
  };
}

Binder fakeQuantVars(Channels channels) {
  return [channels](OpView& op) -> Kernel {
    return [quant = FakeQuant(op, channels), channels](const Tensor& x, const Tensor& min, const Tensor& max) {
      return quant.round(x, min, max, !channels.axis());
    };
  };
}

Binder fakeQuantVarsGradient(Channels channels) {
  return [channels](OpView& op) -> Kernel {
    return [quant = FakeQuant(op, channels)](const Tensor& gradient, const Tensor& x, const Tensor& min,
                                             const Tensor& max) { return quant.gradients(gradient, x, min, max); };
  };
}

// Levels around an exact zero, as far apart as the wider side of the range needs.
template <Real T>
struct SymmetricLevels {
  SymmetricLevels(T wantedMin, T wantedMax, T lowest, T highest) : min(wantedMin), max(wantedMax) {
    const T belowZero = lowest * min > 0 ? lowest / min : std::numeric_limits<T>::max();
    const T aboveZero = highest * max > 0 ? highest / max : std::numeric_limits<T>::max();
    if (belowZero < aboveZero) {
      perUnit = belowZero;
      step = min / lowest;
      max = highest * step;
    } else {
      perUnit = aboveZero;
      step = max / highest;
      min = lowest * step;
    }
  }

  T min;
  T max;
  T perUnit;
  T step;
};

class RoundTrip {
 public:
  RoundTrip(OpView& op, bool rangeGivenByDefault)
      : channels_(op, "axis"),
        signed_(op.attr("signed_input", true)),
        rangeGiven_(op.attr("range_given", rangeGivenByDefault)),
        narrow_(op.attr("narrow_range", false)),
        halfUp_(op.choice("round_mode", {"HALF_TO_EVEN", "HALF_UP"}, "HALF_TO_EVEN") == 1) {}

  Tensor operator()(const Tensor& x, const Tensor& min, const Tensor& max, int64_t bits) const {
    require(bits > 0 && bits < (signed_ ? 62 : 63), "num_bits ", bits, " is out of range");
    if (!rangeGiven_) {
      const Ints axes = channels_.otherAxes(x);
      return round(x, math::reduce(x, axes, math::Fold::min), math::reduce(x, axes, math::Fold::max), bits);
    }
    channels_.requireParameter(min, x, "input_min");
    channels_.requireParameter(max, x, "input_max");
    require(channels_.axis() || scalarReal(min) <= scalarReal(max), "input_min must not be above input_max");
    return round(x, min, max, bits);
  }

 private:
  Tensor round(const Tensor& x, const Tensor& min, const Tensor& max, int64_t bits) const {
    const int64_t highest = (int64_t{1} << (signed_ ? bits - 1 : bits)) - 1;
    const int64_t lowest = signed_ ? -highest - (narrow_ ? 0 : 1) : 0;
    return withComputeType<kReal>(x.type(), [&]<class T>() {
      std::vector<SymmetricLevels<T>> levels;
      for (int64_t i = 0; i < min.size(); ++i) {
        levels.emplace_back(elementAt<T>(min, i), elementAt<T>(max, i), lowest, highest);
      }
      const Tensor result = channels_.map<T>(x, [&](T value, int64_t channel) {
        const SymmetricLevels<T>& l = levels[channel];
        const T level = (rangeGiven_ ? std::max(std::min(value, l.max), l.min) : value) * l.perUnit;
        return math::roundToInteger(level, halfUp_ ? math::Ties::up : math::Ties::toEven) * l.step;
      });
      return convert(result, x.type());
    });
  }

  Channels channels_;
  bool signed_;
  bool rangeGiven_;
  bool narrow_;
  bool halfUp_;
};

Kernel quantizeAndDequantizeV2(OpView& op) {
  return [roundTrip = RoundTrip(op, false), bits = op.attr("num_bits", 8)](
             const Tensor& x, const Tensor& min, const Tensor& max) { return roundTrip(x, min, max, bits); };
}

Kernel quantizeAndDequantizeV3(OpView& op) { return RoundTrip(op, true); }

Kernel quantizeAndDequantizeGradient(OpView& op) {
  return [channels = Channels(op, "axis")](const Tensor& gradient, const Tensor& x, const Tensor& min,
                                           const Tensor& max) -> Tensors {
    channels.requireParameter(min, x, "input_min");
    channels.requireParameter(max, x, "input_max");
    const std::vector<double> low = toVector<double>(min);
    const std::vector<double> high = toVector<double>(max);
    const Tensor inside = channels.map<double>(x, [&](double v, int64_t c) { return v >= low[c] && v <= high[c]; });
    return {masked(gradient, inside), Tensor(x.type(), min.shape()), Tensor(x.type(), max.shape())};
  };
}

}  // namespace

void addTfFakeQuant(Registry& ops) {
  const Registry::Shared all(ops, Fact::scalesToLevels);
  constexpr OpTraits kFloats{.types = kReal};
  const Channels lastAxis(-1);
  ops.add("tf.FakeQuantWithMinMaxArgs", fakeQuantArgs, kFloats, Flow::elementwise);
  ops.add("tf.FakeQuantWithMinMaxArgsGradient", fakeQuantArgsGradient, kFloats, Flow::elementwise);
  ops.add("tf.FakeQuantWithMinMaxVars", fakeQuantVars({}), kFloats, Flow::elementwise);
  ops.add("tf.FakeQuantWithMinMaxVarsGradient", fakeQuantVarsGradient({}), kFloats);
  ops.add("tf.FakeQuantWithMinMaxVarsPerChannel", fakeQuantVars(lastAxis), kFloats, Flow::elementwise);
  ops.add("tf.FakeQuantWithMinMaxVarsPerChannelGradient", fakeQuantVarsGradient(lastAxis), kFloats);
  ops.add("tf.QuantizeAndDequantizeV2", quantizeAndDequantizeV2, kFloats);
  ops.add("tf.QuantizeAndDequantizeV3", quantizeAndDequantizeV3, kFloats);
  ops.add("tf.QuantizeAndDequantizeV4", quantizeAndDequantizeV2, kFloats);
  ops.add("tf.QuantizeAndDequantizeV4Grad", quantizeAndDequantizeGradient, kFloats);
}

}  // namespace assay
