#include "harness/diff/layers/reference.h"

#include <algorithm>
#include <cmath>

namespace assay::layers {

Comparand::Comparand(const Estimate& ours, const Estimate& theirs, double floor)
    : got(ours.value), want(theirs.value), gotRadius_(ours.radius), wantRadius_(theirs.radius), floor_(floor) {
  if (ours.value.type().is(kInteger) && theirs.value.type().is(kInteger))
    integers_ = {toVector<int64_t>(ours.value), toVector<int64_t>(theirs.value)};
}

Reference::Reference(const Trace& trace, std::vector<Estimate> values)
    : trace_(trace), values_(std::move(values)), floors_(values_.size()), isCandidate_(values_.size()) {
  std::set<const void*> seen;
  for (NodeId node = 0; node < values_.size(); ++node) {
    const Tensor& value = values_[node].value;
    if (!trace[node].varies || !isNumeric(value.type())) continue;
    // Terms of the tensor's own size may have cancelled in BEFORE, which folding them would not.
    if (value.type() == dtype::f32) floors_[node] = kFloatError * Floats(value).rootMeanSquare();
    // Shapes do not count, so a reshaped tensor is no further candidate.
    isCandidate_[node] = seen.insert(value.data()).second;
    if (isCandidate_[node]) bySize_[value.size()].push_back(node);
  }
}

std::span<const NodeId> Reference::ofSize(int64_t size) const {
  const auto found = bySize_.find(size);
  return found == bySize_.end() ? std::span<const NodeId>() : found->second;
}

Estimate Reference::standIn(NodeId node, const Shape& shape) const {
  return {.value = values_[node].value.reshaped(shape), .isBounded = values_[node].isBounded};
}

double Reference::residual(const Estimate& estimate, NodeId node) const {
  const Comparand pair = against(estimate, node);
  return pair.withDistance([&](auto distance) {
    return math::sumsOf(pair.size(), [&](size_t at) { return std::array{distance(at) * distance(at)}; })[0];
  });
}

bool Reference::isTelling(const Estimate& estimate, NodeId node) const {
  const Comparand pair = against(estimate, node);
  const auto [rooms, numbers] = math::sumsOf(pair.size(), [&, want = pair.want.data()](size_t at) {
    return std::array{pair.room(at), std::isfinite(want[at]) ? 1.0 : 0.0};
  });
  return (numbers > 0 || pair.size() == 0) && values_[node].isBounded &&
         rooms <= pair.want.largest() / 4 * static_cast<double>(pair.size());
}

std::optional<Reference::Fit> Reference::fit(const Estimate& estimate, NodeId node) const {
  const Tensor& value = values_[node].value;
  if (!isNumeric(value.type()) || value.size() != estimate.value.size() ||
      (value.type() == dtype::f32) != (estimate.value.type() == dtype::f32))
    return std::nullopt;
  const Comparand pair = against(estimate, node);
  // Most tensors that do not fit show that early.
  for (size_t first = 0, count = 64; first < pair.size(); first += count, count *= 8) {
    const auto [excess] = pair.withDistance([&](auto distance) {
      return math::greatestOf(std::min(count, pair.size() - first),
                              [&](size_t at) { return std::array{distance(first + at) - pair.room(first + at)}; });
    });
    if (excess > 0) return std::nullopt;
  }
  Estimate standing = standIn(node, estimate.value.shape());
  standing.value = convert(standing.value, estimate.value.type());
  return Fit{node, residual(estimate, node), isTelling(estimate, node), std::move(standing)};
}

std::optional<Reference::Fit> Reference::bestFit(const Estimate& estimate) const {
  std::vector<Fit> fits;
  for (const NodeId node : ofSize(estimate.value.size())) {
    std::optional<Fit> found = fit(estimate, node);
    // One that is all NaN would fit anything.
    if (found &&
        (found->isTelling || Floats(found->standIn.value).largest() > 0 || Floats(estimate.value).largest() == 0))
      fits.push_back(std::move(*found));
  }
  if (fits.empty()) return std::nullopt;
  Fit best = *std::ranges::min_element(fits, {}, &Fit::residual);
  const Floats chosen(best.standIn.value);
  for (const Fit& other : fits) {
    if (other.node == best.node) continue;
    const Floats values(other.standIn.value);
    const Floats radius(best.standIn.radius);
    best.standIn.radius = tabulate(estimate.value.shape(), [&](size_t at) {
      const float distance = std::abs(values[at] - chosen[at]);
      return std::isfinite(distance) ? std::max(radius[at], distance) : radius[at];
    });
  }
  return best;
}

std::vector<NodeId> Reference::lookalikes(const Estimate& estimate, NodeId start, size_t count) const {
  const Floats got(estimate.value);
  std::vector<std::pair<double, NodeId>> ranked;
  for (const NodeId node : ofSize(estimate.value.size())) {
    if (node <= start || values_[node].value.type() != estimate.value.type()) continue;
    const Floats want(values_[node].value);
    double products = 0;
    for (size_t at = 0; at < want.size(); ++at) products += double{got[at]} * want[at];
    const double likeness = products / want.rootMeanSquare();
    if (likeness > 0) ranked.emplace_back(-likeness, node);
  }
  std::ranges::sort(ranked);
  std::vector<NodeId> nodes;
  for (size_t i = 0; i < ranked.size() && i < count; ++i) nodes.push_back(ranked[i].second);
  return nodes;
}

std::vector<NodeId> Reference::successors(NodeId node, int64_t size, int contractions, size_t count) const {
  std::unordered_map<NodeId, int> depths{{node, 0}};
  std::vector<NodeId> found;
  for (NodeId next = node + 1; next < values_.size() && found.size() < count; ++next) {
    int depth = -1;
    for (const NodeId operand : trace_[next].operands) {
      if (const auto reached = depths.find(operand); reached != depths.end()) depth = std::max(depth, reached->second);
    }
    if (depth < 0 || !trace_[next].varies) continue;
    depth += trace_[next].facts->flow == Flow::contraction ? 1 : 0;
    if (depth > contractions) continue;
    depths[next] = depth;
    if (isCandidate_[next] && values_[next].value.size() == size) found.push_back(next);
  }
  return found;
}

std::vector<NodeId> Reference::sequels(NodeId node, size_t count) const {
  std::set<NodeId> reached{node};
  std::vector<NodeId> found;
  const auto isOwn = [&](NodeId operand) {
    return operand == kAbsent || !trace_[operand].varies || reached.contains(operand);
  };
  for (NodeId next = node + 1; next < values_.size() && found.size() < count; ++next) {
    const Node& step = trace_[next];
    if (!step.varies || step.operands.empty() || step.value.size() != trace_[node].value.size() ||
        step.facts->flow == Flow::contraction || !std::ranges::all_of(step.operands, isOwn))
      continue;
    reached.insert(next);
    if (isCandidate_[next]) found.push_back(next);
  }
  return found;
}

}  // namespace assay::layers
