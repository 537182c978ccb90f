#include "harness/diff/layers/causes.h"

#include <algorithm>
#include <cmath>

namespace assay::layers {
namespace {

using reports::LayerCause;
using reports::LayerFault;
using Points = std::vector<Inquest::Point>;

constexpr size_t kMostPointsOfChannel = 4096;
constexpr std::array<Interval, 4> kActivations{{{0, HUGE_VAL}, {0, 6}, {-1, 1}, {0, 1}}};

Floats clamped(const Tensor& tensor, Interval range) {
  const Floats values(tensor);
  return Floats(
      tabulate(tensor.shape(), [&](size_t at) { return std::clamp<double>(values[at], range.low, range.high); }));
}

void addActivations(const Breach& breach, std::vector<LayerFault>& causes) {
  const Judgement& judged = breach.judgement;
  const Floats room(judged.room);
  for (const Interval range : kActivations) {
    if (shareOfRoom(clamped(judged.got, range), Floats(judged.want), room) <= 1)
      causes.push_back({LayerCause::droppedActivation});
    if (shareOfRoom(Floats(judged.got), clamped(judged.want, range), room) <= 1)
      causes.push_back({LayerCause::addedActivation});
  }
}

// The op of BEFORE that follows the tensor which AFTER stops at.
void addMissingOp(const Breach& breach, std::vector<LayerFault>& causes) {
  const Match& match = breach.matches[breach.node];
  const std::optional<Reference::Fit> fit = breach.before.bestFit(match.own);
  const std::optional<NodeId> stop = match.instead ? match.instead : fit ? std::optional(fit->node) : std::nullopt;
  const Trace& trace = breach.before.trace();
  if (!stop || *stop >= breach.counterpart) return;
  NodeId missing = breach.counterpart;
  while (trace[missing].facts->flow == Flow::movement && trace[missing].operands[0] > *stop &&
         trace[missing].operands[0] != kAbsent && trace[trace[missing].operands[0]].op)
    missing = trace[missing].operands[0];
  const Node& node = trace[missing];
  const bool isActivation = node.operands.size() == 1 && node.facts->flow == Flow::elementwise;
  causes.push_back({.cause = isActivation ? LayerCause::droppedActivation : LayerCause::missingOp,
                    .beforeOp = std::string(node.op.name())});
}

class Constants {
 public:
  explicit Constants(const Breach& breach)
      : breach_(breach), trace_(breach.after.trace()), layer_(layerEndingIn(breach.node, trace_, breach.matches)) {}

  void addCauses(std::vector<LayerFault>& causes) const {
    for (const NodeId member : layer_) {
      for (const NodeId operand : trace_[member].operands) {
        if (operand == kAbsent || trace_[operand].varies || !trace_[operand].value.type().is(kQuantized)) continue;
        addAxes(operand, causes);
        if (trace_[operand].value.type().bits() < 32) addZeroPoint(operand, causes);
      }
    }
  }

 private:
  // The layer's result if the constant had these parameters.
  Estimate resultWith(NodeId constant, const Quantization& levels) const {
    std::unordered_map<NodeId, Estimate> changed{
        {constant, estimateOfConstant(trace_[constant].value.retyped(ElementType::quantized(levels)))}};
    for (const NodeId member : layer_) {
      changed[member] = breach_.after.estimate(member, [&](NodeId operand) {
        return changed.contains(operand) ? changed.at(operand) : breach_.matches[operand].handed;
      });
    }
    return changed.at(breach_.node);
  }

  bool mends(NodeId constant, const Quantization& levels) const {
    const ElementType type = trace_[breach_.node].value.type();
    return Judgement(resultWith(constant, levels), type, breach_.before, breach_.counterpart, {}).share <= 1;
  }

  void addAxes(NodeId constant, std::vector<LayerFault>& causes) const {
    const Tensor& value = trace_[constant].value;
    Quantization levels = value.type().quantization();
    const std::optional<int64_t> declared = levels.axis;
    for (int64_t axis = 0; declared && axis < value.rank(); ++axis) {
      levels.axis = axis;
      if (axis != *declared && value.dim(axis) == value.dim(*declared) && mends(constant, levels))
        causes.push_back({LayerCause::channelAxis, {}, {}, static_cast<double>(*declared), static_cast<double>(axis)});
    }
  }

  // The result is linear in the zero point, wherever nothing clamps it.
  void addZeroPoint(NodeId constant, std::vector<LayerFault>& causes) const {
    Quantization levels = trace_[constant].value.type().quantization();
    if (levels.axis) return;
    const int64_t declared = levels.zeroPoints[0];
    const int64_t direction = declared < levels.max ? 1 : -1;
    levels.zeroPoints[0] += direction;
    const Floats moved(resultWith(constant, levels).value);
    const Comparand pair = breach_.before.against(breach_.matches[breach_.node].own, breach_.counterpart);
    double products = 0;
    double squares = 0;
    for (size_t at = 0; at < pair.size(); ++at) {
      const double slope = pair.want[at] == 0 ? 0 : moved[at] - pair.got[at];
      products += slope * (pair.want[at] - pair.got[at]);
      squares += slope * slope;
    }
    const double best = std::round(static_cast<double>(declared) + static_cast<double>(direction) * products / squares);
    if (!(best >= static_cast<double>(levels.min) && best <= static_cast<double>(levels.max))) return;
    levels.zeroPoints[0] = static_cast<int64_t>(best);
    if (mends(constant, levels)) causes.push_back({LayerCause::zeroPoint, {}, {}, static_cast<double>(declared), best});
  }

  const Breach& breach_;
  const Trace& trace_;
  std::vector<NodeId> layer_;
};

// got = gain * want + offset, by least squares in units of the room.
struct Line {
  Line(const Points& points, bool hasGain) {
    double count = 0;
    double wants = 0;
    double gots = 0;
    for (const auto [got, want, room] : points) {
      const double weight = 1 / (double{room} * room);
      count += weight;
      wants += weight * want;
      gots += weight * got;
    }
    double products = 0;
    double squares = 0;
    for (const auto [got, want, room] : points) {
      const double distance = (want - wants / count) / room;
      products += distance * (got - gots / count) / room;
      squares += distance * distance;
    }
    gain = hasGain ? products / squares : 1;
    offset = (gots - gain * wants) / count;
    for (const auto [got, want, room] : points) residual += std::pow((got - gain * want - offset) / room, 2);
    // The line is itself off by up to the room, and a scale that is too small has made the room so.
    holds = std::ranges::all_of(points, [&](Inquest::Point point) {
      return std::abs(point.got - gain * point.want - offset) <= 2 * point.room * std::max(1.0, std::abs(gain));
    });
  }

  double gain;
  double offset;
  double residual = 0;
  bool holds;
};

// Values that lie close together are all shifted alike by a gain too. Rounding weights to 8 bits makes none this large.
bool showsGain(const Points& points, const Line& shifted) {
  const Line scaled(points, true);
  return points.size() >= 4 && std::abs(scaled.gain - 1) > 1.0 / 32 && 4 * scaled.residual < shifted.residual;
}

// Each channel that is wrong must follow a line, through more points than it takes to draw one.
std::optional<LayerFault> byChannels(const std::vector<Points>& channels, bool hasGain) {
  LayerFault fault{hasGain ? LayerCause::scale : LayerCause::bias};
  size_t right = 0;
  size_t most = 0;
  for (size_t channel = 0; channel < channels.size(); ++channel) {
    const Points& points = channels[channel];
    if (points.size() < (hasGain ? 3 : 2)) continue;
    if (std::ranges::all_of(points,
                            [](Inquest::Point point) { return std::abs(point.got - point.want) <= point.room; })) {
      ++right;
      continue;
    }
    const Line line(points, hasGain);
    if (!line.holds || (!hasGain && showsGain(points, line))) return std::nullopt;
    fault.channels.push_back(static_cast<int64_t>(channel));
    if (hasGain ? points.size() > most : !(std::abs(fault.got) > std::abs(line.offset)))
      fault.got = hasGain ? line.gain : line.offset;
    most = std::max(most, points.size());
  }
  if (fault.channels.empty()) return std::nullopt;
  if (right == 0) fault.channels.clear();
  return fault;
}

}  // namespace

void Inquest::add(const Breach& breach) {
  if (breach.matches[breach.node].own.value.type() != dtype::f32) return;
  if (!survivors_ || !survivors_->empty()) {
    std::vector<LayerFault> causes;
    addMissingOp(breach, causes);
    addActivations(breach, causes);
    Constants(breach).addCauses(causes);
    if (!survivors_) survivors_ = causes;
    std::erase_if(*survivors_, [&](const LayerFault& old) {
      return std::ranges::count(causes, old.cause, &LayerFault::cause) == 0;
    });
  }

  const Tensor& value = breach.matches[breach.node].own.value;
  const auto count = static_cast<size_t>(value.rank() == 0 ? 1 : value.dim(-1));
  if (channels_.empty()) channels_.resize(count);
  const Floats got(value);
  const Floats want(breach.before[breach.counterpart].value);
  const Floats room(breach.judgement.room);
  const auto isFree = [](float x) {
    return std::isfinite(x) &&
           std::ranges::none_of(kActivations, [&](Interval ends) { return x == ends.low || x == ends.high; });
  };
  for (size_t at = 0; at < got.size() && channels_.size() == count; ++at) {
    Points& points = channels_[at % count];
    if (isFree(got[at]) && isFree(want[at]) && room[at] > 0 && points.size() < kMostPointsOfChannel)
      points.push_back({got[at], want[at], room[at]});
  }
}

LayerFault Inquest::conclude() const {
  if (survivors_ && !survivors_->empty()) return survivors_->front();
  for (const bool hasGain : {false, true}) {
    if (std::optional<LayerFault> fault = byChannels(channels_, hasGain)) return std::move(*fault);
  }
  return {};
}

}  // namespace assay::layers
