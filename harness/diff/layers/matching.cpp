#include "harness/diff/layers/matching.h"

#include <algorithm>

#include "interpreter/ir/origin.h"

namespace assay::layers {
namespace {

// How far a guess is followed, and how many are tried. Neither bears on whether a result agrees.
constexpr int kMostOpsAhead = 24;
constexpr int kMostContractionsAhead = 2;
constexpr size_t kLookalikes = 3;
constexpr size_t kSuccessors = 8;

class Matcher {
 public:
  Matcher(Model& after, const Reference& before, const std::vector<NodeId>& due)
      : after_(after), trace_(after.trace()), before_(before), due_(due) {
    matches_.reserve(trace_.nodes.size());
  }

  std::vector<Match> run() {
    for (NodeId id = 0; id < trace_.nodes.size(); ++id) settle(id);
    return std::move(matches_);
  }

 private:
  using Fit = Reference::Fit;
  // What some nodes would hand on, under a guess. Nodes that are not settled yet join it as they are needed.
  using World = std::unordered_map<NodeId, Estimate>;

  // The first user, near or far, that has a counterpart again.
  struct Reunion {
    NodeId node;
    Fit fit;
    bool mixes;  // an op on the way adds up elements, and so could dilute an error
  };

  bool isMatchable(NodeId id) const { return trace_[id].varies && isNumeric(trace_[id].value.type()); }

  bool mixes(NodeId id) const {
    return !after_.flows(id, Flow::elementwise) && !after_.flows(id, Flow::movement) &&
           !(trace_[id].op && trace_[id].facts->is(Fact::ordering));
  }

  std::optional<NodeId> dueAt(NodeId id) const {
    const auto result = std::ranges::find(trace_.results, id);
    if (result == trace_.results.end()) return std::nullopt;
    return due_[result - trace_.results.begin()];
  }

  std::optional<Fit> fitOf(NodeId id, const Estimate& own) const {
    if (!isNumeric(own.value.type())) return std::nullopt;
    if (const std::optional<NodeId> due = dueAt(id)) return before_.fit(own, *due);
    const std::optional<Fit> fit = trace_[id].varies ? before_.bestFit(own) : std::nullopt;
    return fit ? std::optional(rectified(*fit, trace_[id].value.type())) : std::nullopt;
  }

  // A range that starts at zero does the work of a ReLU that follows in BEFORE, so a converter may leave that out.
  Fit rectified(Fit fit, ElementType type) const {
    const Interval range = rangeOf(type);
    if (range.low != 0) return fit;
    const Floats plain(before_[fit.node].value);
    for (const NodeId next : before_.sequels(fit.node, 1)) {
      const Floats bent(before_[next].value);
      bool isRelu = before_.trace()[next].facts->bends.count > 0;
      for (size_t at = 0; at < plain.size() && isRelu; ++at)
        isRelu = bent[at] == std::max(plain[at], 0.0F) || std::min(bent[at], plain[at]) + stepOf(type) >= range.high;
      if (!isRelu) break;
      fit.node = next;
      fit.standIn.value = before_.standIn(next, fit.standIn.value.shape()).value;
    }
    return fit;
  }

  Estimate unmatched(NodeId id, const Estimate& own) const {
    return trace_[id].varies ? clipped(own, trace_[id].value.type()) : own;
  }

  Estimate estimateIn(World& world, NodeId id) {
    return after_.estimate(id, [&](NodeId operand) { return handedIn(world, operand); });
  }

  Estimate handedIn(World& world, NodeId id) {
    if (const auto known = world.find(id); known != world.end()) return known->second;
    if (id < matches_.size()) return matches_[id].handed;
    const Estimate own = estimateIn(world, id);
    const std::optional<Fit> fit = fitOf(id, own);
    return world[id] = fit ? fit->standIn : unmatched(id, own);
  }

  // Only a result, or a tensor of BEFORE that comes after `past`, counts.
  std::optional<Reunion> follow(World world, NodeId start, std::optional<NodeId> past) {
    struct Path {
      int contractions = 0;
      bool mixes = false;
    };
    std::unordered_map<NodeId, Path> reached{{start, {}}};
    for (NodeId id = start + 1; id < trace_.nodes.size() && std::ssize(reached) <= kMostOpsAhead; ++id) {
      std::optional<Path> path;
      for (const NodeId operand : trace_[id].operands) {
        const auto way = reached.find(operand);
        if (way == reached.end()) continue;
        const Path other = path.value_or(Path());
        path = {std::max(other.contractions, way->second.contractions), other.mixes || way->second.mixes};
      }
      if (!path || !trace_[id].varies) continue;
      path->contractions += after_.flows(id, Flow::contraction) ? 1 : 0;
      path->mixes = path->mixes || mixes(id);
      if (path->contractions > kMostContractionsAhead) continue;
      const Estimate own = estimateIn(world, id);
      const std::optional<Fit> fit = fitOf(id, own);
      const bool isNew = fit && (!past || fit->node > *past || dueAt(id));
      if (isNew && fit->isTelling) return Reunion{id, *fit, path->mixes};
      world[id] = fit && !isNew ? fit->standIn : unmatched(id, own);
      reached[id] = *path;
    }
    return std::nullopt;
  }

  void settle(NodeId id) {
    World world;
    const Estimate own = estimateIn(world, id);
    matches_.push_back({own});
    if (const std::optional<Fit> fit = fitOf(id, own)) return join(id, *fit);
    matches_[id].handed = unmatched(id, own);
    if (const std::optional<NodeId> due = dueAt(id); due && isNumeric(own.value.type())) {
      if (!reconsiderInputs(id)) force(id, *due);
    } else if (isMatchable(id) && trace_[id].op && !after_.copies(id)) {
      explain(id);
    }
  }

  void join(NodeId id, const Fit& fit) {
    matches_[id].handed = fit.standIn;
    matches_[id].counterpart = fit.node;
  }

  Estimate standIn(NodeId id, NodeId counterpart) const {
    return before_.standIn(counterpart, trace_[id].value.shape());
  }

  void force(NodeId id, NodeId counterpart) {
    matches_[id].handed = standIn(id, counterpart);
    matches_[id].counterpart = counterpart;
  }

  // The matched nodes that a layer starts from.
  std::set<NodeId> inputsOf(const std::vector<NodeId>& layer) const {
    std::set<NodeId> inputs;
    for (const NodeId member : layer) {
      for (const NodeId operand : trace_[member].operands) {
        if (operand != kAbsent && matches_[operand].counterpart) inputs.insert(operand);
      }
    }
    return inputs;
  }

  // A tensor that BEFORE lacks is either a step of another right way to compute, or wrong. It is wrong if its users
  // want a tensor of BEFORE in its place.
  void explain(NodeId id) {
    const Estimate own = matches_[id].own;
    const std::optional<Reunion> reunion = follow({}, id, std::nullopt);
    if (reunion && !reunion->mixes) return;
    if (!reunion && reconsiderInputs(id)) return;

    const std::vector<NodeId> layer = layerEndingIn(id, trace_, matches_);
    NodeId start = 0;
    for (const NodeId input : inputsOf(layer)) start = std::max(start, *matches_[input].counterpart);
    std::vector<NodeId> guesses = before_.lookalikes(own, start, kLookalikes);
    if (reunion) {
      for (const NodeId guess : guesses) {
        if (guess >= reunion->fit.node) continue;
        World world{{id, standIn(id, guess)}};
        if (before_.residual(estimateIn(world, reunion->node), reunion->fit.node) < reunion->fit.residual)
          return force(id, guess);
      }
      return;
    }

    const auto contracts = [&](NodeId member) { return after_.flows(member, Flow::contraction); };
    const auto contractions = static_cast<int>(std::ranges::count_if(layer, contracts));
    for (const NodeId guess : before_.successors(start, own.value.size(), contractions, kSuccessors)) {
      if (before_[guess].value.type() == own.value.type() && std::ranges::count(guesses, guess) == 0)
        guesses.push_back(guess);
    }
    for (const NodeId guess : guesses) {
      if (follow({{id, standIn(id, guess)}}, id, guess)) return force(id, guess);
    }
    // Its users may be wrong too, and then only its name tells.
    const std::string name = ir::tensorName(trace_[id].op);
    for (const NodeId guess : guesses) {
      const ir::Op op = before_.trace()[guess].op;
      if (!name.empty() && op && op.name() == trace_[id].op.name() && ir::tensorName(op) == name)
        return force(id, guess);
    }
  }

  // Computes the layer again in a world, and gives its last node's estimate.
  Estimate recompute(const std::vector<NodeId>& layer, World& world) {
    Estimate own;
    for (const NodeId member : layer) {
      own = estimateIn(world, member);
      world[member] = unmatched(member, own);
    }
    return own;
  }

  void adopt(const World& world, NodeId id, const Estimate& own, const std::optional<Fit>& fit) {
    for (const auto& [node, handed] : world) {
      if (node <= id) matches_[node].handed = handed;
    }
    matches_[id].own = own;
    if (fit) join(id, *fit);
  }

  // Whether the layer is right once its inputs are taken for something else.
  bool reconsiderInputs(NodeId id) {
    const std::vector<NodeId> layer = layerEndingIn(id, trace_, matches_);
    const std::set<NodeId> inputs = inputsOf(layer);
    // An input may only resemble its counterpart, as a sum does before a tiny bias is added or it is rounded.
    if (std::ranges::none_of(layer, [&](NodeId member) { return mixes(member); })) {
      World world;
      for (const NodeId input : inputs) {
        Estimate& handed = world[input] = unmatched(input, matches_[input].own);
        const Floats radius(handed.radius);
        const double halfStep = stepOf(trace_[input].value.type()) / 2;
        handed.radius = tabulate(handed.value.shape(), [&](size_t at) { return radius[at] + halfStep; });
      }
      const Estimate own = recompute(layer, world);
      if (const std::optional<Fit> fit = fitOf(id, own); fit && fit->isTelling) {
        adopt({}, id, own, fit);
        return true;
      }
    }
    for (const NodeId input : inputs) {
      const NodeId was = *matches_[input].counterpart;
      for (const NodeId later : before_.sequels(was, kSuccessors)) {
        if (before_[later].value.type() == before_[was].value.type() && tryLater(layer, was, later)) return true;
      }
    }
    return false;
  }

  // Whether the node's users match in that world, and more closely than if the node itself gave any sequel of `was`.
  bool mendsUsers(const World& world, NodeId id, NodeId was, NodeId later) {
    const std::optional<Reunion> reunion = follow(world, id, later);
    const auto doesAsWell = [&](NodeId sequel) {
      const Tensor& value = before_[sequel].value;
      if (value.size() != trace_[id].value.size() || value.type() != matches_[id].own.value.type()) return false;
      const std::optional<Reunion> rival = follow({{id, standIn(id, sequel)}}, id, sequel);
      return rival && (rival->node < reunion->node || rival->fit.residual <= reunion->fit.residual);
    };
    return reunion && std::ranges::none_of(before_.sequels(was, kSuccessors), doesAsWell);
  }

  // An input may stop short of what BEFORE does to it, as where an activation was dropped.
  bool tryLater(const std::vector<NodeId>& layer, NodeId was, NodeId later) {
    const NodeId id = layer.back();
    std::vector<NodeId> bearers;
    World world;
    for (NodeId node = 0; node < id; ++node) {
      if (matches_[node].counterpart != was) continue;
      bearers.push_back(node);
      world[node] = standIn(node, later);
    }
    const Estimate own = recompute(layer, world);
    const std::optional<Fit> fit = fitOf(id, own);
    // Then it is this layer that does nothing.
    if (fit && fit->node <= later && !after_.copies(id)) return false;
    if (fit ? !fit->isTelling : dueAt(id) || !mendsUsers(world, id, was, later)) return false;
    adopt(world, id, own, fit);
    for (const NodeId bearer : bearers) {
      matches_[bearer].counterpart = later;
      if (bearer != bearers[0]) matches_[bearer].own = matches_[bearer].handed;
    }
    matches_[bearers[0]].instead = was;
    return true;
  }

  Model& after_;
  const Trace& trace_;
  const Reference& before_;
  const std::vector<NodeId>& due_;
  std::vector<Match> matches_;  // of the nodes that are settled
};

}  // namespace

std::vector<Match> matchTensors(Model& after, const Reference& before, const std::vector<NodeId>& due) {
  return Matcher(after, before, due).run();
}

std::vector<NodeId> layerEndingIn(NodeId last, const Trace& after, const std::vector<Match>& matches) {
  std::set<NodeId> members{last};
  for (std::vector<NodeId> open{last}; !open.empty();) {
    const NodeId member = open.back();
    open.pop_back();
    for (const NodeId operand : after[member].operands) {
      if (operand != kAbsent && after[operand].varies && !matches[operand].counterpart &&
          members.insert(operand).second)
        open.push_back(operand);
    }
  }
  return {members.begin(), members.end()};
}

}  // namespace assay::layers
