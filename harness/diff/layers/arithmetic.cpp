#include "harness/diff/layers/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/layers/judge.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/value/marks.h"

namespace assay::layers {
namespace {

using reports::LayerCause;
using reports::LayerFault;

// A kernel multiplies by a fixed-point factor of at least 15 bits, and then shifts. Each rounds by half a step.
constexpr double kFactorError = 0x1p-14;
// Scales are stored as floats, so a product of two is rounded.
constexpr double kScaleError = 0x1p-20;

struct BiasScale {
  double ratio() const { return own / product; }

  double own;
  double product;  // of the factors' scales
};

// For each channel. Empty unless two factors and a bias are quantized.
std::vector<BiasScale> biasScalesOf(const Trace& trace, const Node& node) {
  std::vector<ElementType> factors;
  ElementType bias;
  for (size_t i = 0, count = node.operands.size(); i < count; ++i) {
    if (node.operands[i] == kAbsent || !trace[node.operands[i]].value.type().is(kQuantized)) continue;
    if (node.facts->data.contains(i, count)) factors.push_back(trace[node.operands[i]].value.type());
    if (node.facts->addends.contains(i, count)) bias = trace[node.operands[i]].value.type();
  }
  if (factors.size() != 2 || bias == dtype::none) return {};
  const auto scale = [](ElementType type, size_t channel) {
    const std::vector<double>& scales = type.quantization().scales;
    return scales[channel % scales.size()];
  };
  size_t channels = bias.quantization().scales.size();
  for (const ElementType factor : factors) channels = std::max(channels, factor.quantization().scales.size());
  std::vector<BiasScale> scales;
  for (size_t channel = 0; channel < channels; ++channel)
    scales.push_back({scale(bias, channel), scale(factors[0], channel) * scale(factors[1], channel)});
  return scales;
}

std::optional<LayerFault> wrongBiasScale(const std::vector<BiasScale>& scales) {
  LayerFault fault{LayerCause::biasScale};
  for (size_t channel = 0; channel < scales.size(); ++channel) {
    const auto [own, product] = scales[channel];
    if (std::abs(scales[channel].ratio() - 1) <= kScaleError) continue;
    if (fault.channels.empty()) std::tie(fault.got, fault.due) = std::pair(own, product);
    fault.channels.push_back(static_cast<int64_t>(channel));
  }
  if (fault.channels.empty()) return std::nullopt;
  if (fault.channels.size() == scales.size()) fault.channels.clear();
  return fault;
}

std::optional<LayerFault> unrescaled(const Trace& trace, const Node& node) {
  const ElementType to = node.value.type();
  for (const NodeId operand : node.operands) {
    const ElementType from = operand == kAbsent ? dtype::none : trace[operand].value.type();
    if (stepOf(from) == 0 || stepOf(to) == 0 || from == to) continue;
    if (stepOf(from) != stepOf(to))
      return LayerFault{.cause = LayerCause::copiedScale, .got = stepOf(to), .due = stepOf(from)};
    return LayerFault{.cause = LayerCause::copiedZeroPoint,
                      .got = static_cast<double>(to.quantization().zeroPoints[0]),
                      .due = static_cast<double>(from.quantization().zeroPoints[0])};
  }
  return std::nullopt;
}

LayerFault faultOf(Model& model, NodeId id) {
  const Node& node = model.trace()[id];
  const OpFacts& facts = *node.facts;
  std::optional<LayerFault> fault;
  if (facts.flow == Flow::contraction) fault = wrongBiasScale(biasScalesOf(model.trace(), node));
  if (facts.flow == Flow::movement || facts.flow == Flow::accumulation || facts.flow == Flow::select ||
      facts.is(Fact::extremum))
    fault = unrescaled(model.trace(), node);
  const bool isExact =
      facts.accuracy == Accuracy::exact && facts.flow != Flow::whole && node.value.type().is(kQuantized);
  return fault.value_or(LayerFault{isExact ? LayerCause::unknown : LayerCause::unbounded});
}

}  // namespace

std::optional<LayerFault> staleBiasOf(const Trace& trace, NodeId id) {
  const Node& node = trace[id];
  const std::vector<BiasScale> scales = biasScalesOf(trace, node);
  // The converter may give several layers one bias, in the scales of one of them.
  const auto isShared = [](ir::Value bias) { return bias.users().size() > 1; };
  const auto movesAlike = [&](const BiasScale& scale) {
    return std::abs(scale.ratio() / scales[0].ratio() - 1) <= 2 * kScaleError;
  };
  if (!std::ranges::all_of(scales, movesAlike) ||
      std::ranges::any_of(operandsIn(node.facts->addends, node.op), isShared))
    return std::nullopt;
  return wrongBiasScale(scales);
}

Arithmetic checkArithmetic(Model& model, NodeId id) {
  const Trace& trace = model.trace();
  const Node& node = trace[id];
  const ElementType type = node.value.type();
  const bool takesLevels = std::ranges::any_of(
      node.operands, [&](NodeId operand) { return operand != kAbsent && trace[operand].value.type().is(kQuantized); });
  if (!node.op || !node.varies || !isNumeric(type) || (!takesLevels && !type.is(kQuantized)) || isOpen(node.value))
    return {};
  Tensors operands;
  for (const NodeId operand : node.operands)
    operands.push_back(operand == kAbsent ? Tensor() : realValues(trace[operand].value));
  const std::optional<Tensor> exact = model.twins().run(node, std::move(operands));
  if (!exact) return {.fault = LayerFault{LayerCause::unbounded}};

  Arithmetic result{realValues(node.value), clipped({*exact}, type).value};
  // Such a kernel chooses its input's scale itself as it runs, so no parameter of the model can make that wrong.
  if (type.is(kReal)) return result;
  // A function that is not computed exactly comes from a table or a series that is good for 8 bits.
  const bool approximates = node.facts->accuracy != Accuracy::exact;
  const double steps = !approximates ? 1 : std::ldexp(2, std::max(type.bits() - 8, 0));
  const Floats want(result.want);
  result.room = tabulate(node.value.shape(), [&](size_t at) {
    return type.is(kQuantized) ? steps * stepOf(type) + kFactorError * std::abs(want[at]) : 0.5;
  });
  result.share = shareOfRoom(Floats(result.got), want, Floats(result.room));
  if (result.share > 1) result.fault = faultOf(model, id);
  return result;
}

}  // namespace assay::layers
