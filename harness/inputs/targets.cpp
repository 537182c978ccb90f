#include "harness/inputs/targets.h"

#include <algorithm>
#include <set>

namespace assay {
namespace {

using Kind = Boundary::Kind;

constexpr int kNear = 6;
constexpr int kMostAttemptsNear = 24;
constexpr int kMostAttemptsFar = 4;
constexpr size_t kMostConjoined = 6;
constexpr size_t kMostConjunctions = 8;

}  // namespace

std::vector<Side> Target::unseenSides() const {
  std::vector<Side> wanted{Side::below, Side::on, Side::above};
  const bool hasTwoSides = boundary.kind == Kind::clamp || boundary.kind == Kind::magnitude;
  std::erase_if(wanted, [&](Side side) {
    return hasSeen(side) || (boundary.kind != Kind::comparison && hasTwoSides == (side == Side::on));
  });
  return wanted;
}

bool Target::isNearChange() const { return distance <= kNear; }

bool Target::isSharp() const {
  return boundary.kind == Kind::comparison || boundary.repeats() || boundary.kind >= Kind::greatest;
}

// Having been on each side of a change is not enough, since what follows it may have hidden the difference.
std::optional<int> Target::rank() const {
  const bool isOpen = !unseenSides().empty();
  const bool isDue =
      isNearChange() ? attempts < kMostAttemptsNear / (1 + distance / 2) : attempts < kMostAttemptsFar && isOpen;
  if (!isDue || !wasReached()) return std::nullopt;
  const bool isSeldomAtFault =
      boundary.kind == Kind::level || boundary.kind == Kind::whole || boundary.kind == Kind::least;
  const int remoteness = std::min(distance, 2 * kNear) + (isOpen ? 1 : 2) + (isSeldomAtFault ? 1 : 0);
  return (attempts + 1) * remoteness * remoteness;
}

Targets::Targets(const Dataflow& flow, const Dataflow& other, const Constants& constants) : flow_(flow) {
  std::vector<int> distances = flow.distancesFromChange(other);
  // A changed condition is a change at each comparison that it is made of, however many ops join them.
  for (const Dataflow::Instance& instance : flow.instances()) {
    if (distances[instance.result] > 0 || !flow.isBoolean(instance.result)) continue;
    for (const size_t comparison : flow.comparisonsBehind(instance.result)) {
      int& distance = distances[flow.instances()[comparison].result];
      distance = std::min(distance, 1);
    }
  }
  for (const Boundary& boundary : boundariesOf(flow, constants))
    targets_.push_back({boundary, distances[flow.instances()[boundary.instance].result]});
  watches_.assign(targets_.size(), Watch::all);
  findConjunctions(distances);
}

void Targets::findConjunctions(const std::vector<int>& distances) {
  std::map<size_t, Boundary> comparisons;
  std::vector<size_t> nearest;
  for (const Target& target : targets_) {
    if (target.boundary.kind != Kind::comparison) continue;
    comparisons.emplace(target.boundary.instance, target.boundary);
    if (target.isNearChange()) nearest.push_back(target.boundary.instance);
  }
  const auto distanceOf = [&](size_t instance) { return distances[flow_.instances()[instance].result]; };
  std::ranges::stable_sort(nearest, {}, distanceOf);
  std::multimap<int, std::vector<size_t>> groups;
  for (size_t i = 0; i < flow_.instances().size(); ++i) {
    const auto& [op, facts, operands, result, isFolded] = flow_.instances()[i];
    // Where a boolean is put to use, rather than joined with another.
    if (isFolded || (flow_.isBoolean(result) && facts.flow != Flow::select)) continue;
    for (const Dataflow::Node operand : operands) {
      if (flow_.isBoolean(operand)) groups.emplace(distances[operand], flow_.comparisonsBehind(operand));
    }
  }
  groups.emplace(0, nearest);
  std::set<std::vector<size_t>> seen;
  for (auto& [distance, group] : groups) {
    std::erase_if(group, [&](size_t instance) { return !comparisons.contains(instance); });
    group.resize(std::min(group.size(), kMostConjoined));
    std::ranges::sort(group);
    if (group.size() < 2 || conjunctions_.size() == kMostConjunctions || !seen.insert(group).second) continue;
    std::vector<Boundary>& conjunction = conjunctions_.emplace_back();
    for (const size_t instance : group) conjunction.push_back(comparisons.at(instance));
  }
}

std::vector<Boundary> Targets::companionsOf(const Target& target) const {
  const auto isOwn = [&](const Boundary& other) { return other.instance == target.boundary.instance; };
  auto found =
      std::ranges::find_if(conjunctions_, [&](const auto& group) { return std::ranges::any_of(group, isOwn); });
  if (found == conjunctions_.end() && target.isNearChange()) found = conjunctions_.begin();
  std::vector<Boundary> companions = found == conjunctions_.end() ? std::vector<Boundary>() : *found;
  std::erase_if(companions, isOwn);
  return companions;
}

std::vector<Boundary> Targets::boundaries() const {
  std::vector<Boundary> boundaries;
  for (const Target& target : targets_) boundaries.push_back(target.boundary);
  return boundaries;
}

void Targets::addTraits(size_t side, const Sides& sides, std::vector<Trait>& traits) const {
  for (const auto& [i, counts] : sides) {
    for (size_t k = 0; k < counts.size() && targets_[i].isNearChange(); ++k) {
      const size_t place = (i * counts.size() + k) * 2 + side;
      traits.push_back(Trait::ofShare(Trait::Kind::side, place, counts[k], counts[0] + counts[1] + counts[2]));
    }
  }
}

bool Targets::isChangeAtBoundary() const {
  return std::ranges::any_of(targets_, [](const Target& target) {
    return target.distance <= 1 && target.wasReached() &&
           (target.isSharp() || target.boundary.kind == Kind::clamp || !target.unseenSides().empty());
  });
}

void Targets::keepRun(const std::shared_ptr<const Tensors>& trial, const Sides& sides) {
  for (const auto& [i, counts] : sides) {
    Target& target = targets_[i];
    const auto total = static_cast<double>(std::max<int64_t>(counts[0] + counts[1] + counts[2], 1));
    for (size_t side = 0; side < counts.size(); ++side) {
      const double share = static_cast<double>(counts[side]) / total;
      if (share > target.witnesses[side].share) target.witnesses[side] = {trial, share};
    }
    watches_[i] = !target.unseenSides().empty() ? Watch::all : target.isNearChange() ? Watch::some : Watch::none;
  }
}

}  // namespace assay
