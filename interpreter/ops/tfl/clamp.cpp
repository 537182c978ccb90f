#include "interpreter/ops/tfl/clamp.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/elementwise.h"

namespace assay::tfl {

namespace {

OpFacts factsOfFusedClamp(ir::Op op) {
  const auto name = op.attribute("fused_activation_function").as<std::string>();
  if (name == "RELU") return Fact::clampsResult | bendsAt({kRelu.low});
  if (name == "RELU6") return Fact::clampsResult | bendsAt({kRelu6.low, kRelu6.high});
  return name == "RELU_N1_TO_1" ? Fact::clampsResult | bendsAt({kReluN1To1.low, kReluN1To1.high}) : OpFacts();
}

}  // namespace

Tensor Clamp::operator()(Tensor x) const {
  if (std::isinf(low) && std::isinf(high)) return x;
  return math::Elementwise::unary([*this]<Ordered T>(T value) {
    const auto real = static_cast<std::conditional_t<Real<T>, T, float>>(value);
    return real < low ? static_cast<T>(low) : real > high ? static_cast<T>(high) : value;
  })(std::move(x));
}

Tensor Clamp::operator()(Tensor x, const Tensor& addend) const {
  return math::Elementwise::binary([*this]<Real T>(T a, T b) { return std::clamp<T>(a + b, low, high); })(std::move(x),
                                                                                                          addend);
}

Activation fusedActivation(OpView& op, std::string_view fallback) {
  return static_cast<Activation>(
      op.choice("fused_activation_function", {"NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"}, fallback));
}

Clamp clampOf(Activation activation) {
  switch (activation) {
    case Activation::none:
      return {};
    case Activation::relu:
      return kRelu;
    case Activation::reluN1To1:
      return kReluN1To1;
    case Activation::relu6:
      return kRelu6;
    default:
      unsupported("a fused TANH or SIGN_BIT, which TFLite's kernel for this op would leave out");
  }
}

Clamp fusedClamp(OpView& op) {
  const Clamp clamp = clampOf(fusedActivation(op));
  if (!op.resultType().element.is(kReal)) return clamp;
  constexpr float kLargest = std::numeric_limits<float>::max();
  return {std::max(clamp.low, -kLargest), std::min(clamp.high, kLargest)};
}

OpFacts fusesClamp() { return refinedBy(factsOfFusedClamp); }

}  // namespace assay::tfl
