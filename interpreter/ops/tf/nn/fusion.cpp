#include "interpreter/ops/tf/nn/fusion.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"

namespace assay {
namespace {

using math::Elementwise;

const Elementwise& sum() {
  static const auto kAdd = Elementwise::binary([](Numeric auto x, Numeric auto y) { return x + y; });
  return kAdd;
}

double approximateGelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

using Activation = double (*)(double x, double alpha);
constexpr std::array<std::pair<std::string_view, Activation>, 8> kActivations{{
    {"Elu", [](double x, double) { return x < 0 ? std::expm1(x) : x; }},
    {"GeluApproximate", [](double x, double) { return approximateGelu(x); }},
    {"GeluExact", [](double x, double) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); }},
    {"LeakyRelu", [](double x, double alpha) { return x < 0 ? x * alpha : x; }},
    {"Relu", [](double x, double) { return std::max(x, 0.0); }},
    {"Relu6", [](double x, double) { return std::clamp(x, 0.0, 6.0); }},
    {"Sigmoid", [](double x, double) { return 1 / (1 + std::exp(-x)); }},
    {"Tanh", [](double x, double) { return std::tanh(x); }},
}};

}  // namespace

Channels featureChannels(OpView& op) {
  return Channels(op.choice("data_format", {"NHWC", "NDHWC", "NCHW", "NCDHW"}, "NHWC") >= 2 ? 1 : -1);
}

Tensor addBias(Tensor x, const Tensor& bias, Channels features) {
  math::requireRankAtLeast(x, 2, "the input");
  const Tensor spread = features.spread(bias, x, "the bias");
  return sum()(std::move(x), spread);
}

Kernel biasAdd(OpView& op) {
  const Channels features = featureChannels(op);
  if (op.operandCount() == 2 && features.axis() == -1) {
    const PartialShape& shape = op.operandType(0).shape;
    if (isStatic(shape) && shape->size() >= 2 && op.operandType(1).shape == Shape{shape->back()})
      declareElementwise(op, sum());
  }
  return [features](Tensor x, const Tensor& bias) { return addBias(std::move(x), bias, features); };
}

Tensor BatchNorm::normalize(const Tensor& x, Channels features) const {
  static const auto kCenterAndScale = Elementwise::ternary(
      [](Real auto value, Real auto center, Real auto factor) { return (value - center) * factor; });
  const ElementType type = computeType(x.type());
  const auto spread = [&](const Tensor& values, const char* what) {
    return features.spread(convert(values, type), x, what);
  };
  const auto divideByDeviation =
      Elementwise::binary([&](Real auto s, Real auto v) { return s / std::sqrt(v + epsilon); });
  const Tensor factors = divideByDeviation(spread(scale, "the scale"), spread(variance, "the variance"));
  Tensor scaled = kCenterAndScale(convert(x, type), spread(mean, "the mean"), factors);
  return sum()(std::move(scaled), spread(offset, "the offset"));
}

Tensor activate(const Tensor& x, std::string_view activation, double alpha) {
  const auto* found = std::ranges::find(kActivations, activation, &decltype(kActivations)::value_type::first);
  if (found == kActivations.end()) unsupported("the fused op ", activation, " is not supported");
  return Elementwise::unary([&](Real auto value) { return found->second(value, alpha); })(x);
}

Fusion::Fusion(OpView& op)
    : steps_(op.attr("fused_ops", std::vector<std::string>{})),
      epsilon_(op.attr("epsilon", 0.0001)),
      alpha_(op.attr("leakyrelu_alpha", 0.2)) {
  op.ignore({"num_args"});
  require(!steps_.empty(), "fused_ops must not be empty");
}

Tensor Fusion::apply(Tensor sums, std::span<const Tensor> arguments, Channels features, ElementType result) const {
  const auto next = [&] {
    require(!arguments.empty(), "there are too few arguments for the fused ops");
    return convert(std::exchange(arguments, arguments.subspan(1)).front(), sums.type());
  };
  for (const std::string& step : steps_) {
    if (step == "BiasAdd") {
      const Tensor bias = next();
      sums = addBias(std::move(sums), bias, features);
    } else if (step == "FusedBatchNorm") {
      sums = BatchNorm{next(), next(), next(), next(), epsilon_}.normalize(sums, features);
    } else {
      sums = activate(sums, step, alpha_);
    }
  }
  require(arguments.empty(), "there are too many arguments for the fused ops");
  return convert(sums, result);
}

}  // namespace assay
