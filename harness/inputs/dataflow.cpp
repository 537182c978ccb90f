#include "harness/inputs/dataflow.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include <llvm/Support/xxhash.h>

#include "harness/inputs/constants.h"
#include "harness/inputs/flow.h"
#include "harness/inputs/random.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/memory_effects.h"
#include "interpreter/ir/structured.h"

namespace assay {
namespace {

// Past these, calls are not expanded: recursion would not end, and a tower of calls doubles with each floor.
constexpr int kDeepestCall = 24;
constexpr size_t kMostNodes = 200'000;

uint64_t mixed(uint64_t digest, uint64_t part) { return Random(Random(digest).bits() ^ part).bits(); }

uint64_t digestOf(const ir::Attribute& attribute) {
  const Tensor value = attribute.kind() == ir::Attribute::Kind::elements ? literalIn(attribute) : Tensor();
  if (!value || !value.type().isPlain()) return llvm::xxh3_64bits(attribute.text());
  return llvm::xxh3_64bits(std::string_view(static_cast<const char*>(value.data()), value.byteSize()));
}

// Of the op alone. What a symbol names counts by its body.
uint64_t digestOf(ir::Op op) {
  uint64_t digest = llvm::xxh3_64bits(op.name());
  for (const ir::Attribute& attribute : op.attributes()) {
    if (attribute.kind() != ir::Attribute::Kind::symbol) digest = mixed(digest, digestOf(attribute));
  }
  for (const ir::Value result : op.results()) digest = mixed(digest, llvm::xxh3_64bits(result.type().text));
  return digest;
}

bool carries(const OpFacts& facts, size_t operand, size_t count) {
  if (facts.is(Fact::variable) || facts.is(Fact::buffer)) return !facts.indices.contains(operand, count);
  if (facts.flow == Flow::select) return operand > 0;
  if (facts.flow == Flow::forwarding) return !facts.is(Fact::appliesToElements);
  return (facts.flow == Flow::elementwise || facts.flow == Flow::movement) && facts.data.contains(operand, count);
}

// The one of `from` that stands at `position` of `count`. A longer list starts with bounds or a condition.
std::optional<Dataflow::Node> linedUp(const std::vector<Dataflow::Node>& from, size_t position, size_t count) {
  if (from.size() > count) position += from.size() - count;
  return position < from.size() ? std::optional(from[position]) : std::nullopt;
}

}  // namespace

Dataflow::Dataflow(ir::Function entry, const Registry& registry, std::vector<size_t> inputOfLeaf)
    : registry_(registry), inputOfLeaf_(std::move(inputOfLeaf)) {
  anyInput_ = add({});
  Nodes arguments;
  for (size_t i = 0; i < entry.argumentTypes().size(); ++i) arguments.push_back(add({}));
  for (size_t input = 0; const size_t position : inputPositions(registry, entry)) {
    nodes_[arguments[position]] = {.digest = mixed(0, input), .input = input, .varies = true};
    nodes_[anyInput_].others.push_back(arguments[position]);
    ++input;
  }
  Frame frame{entry, kNoCaller, 0};
  results_ = addRegion(entry.regions()[0], arguments, frame, false);
  spreadVariation();
}

Dataflow::Node Dataflow::add(Vertex vertex) {
  for (const Node node : vertex.carried) vertex.digest = mixed(vertex.digest, nodes_[node].digest);
  for (const Node node : vertex.others) vertex.digest = mixed(vertex.digest, nodes_[node].digest);
  nodes_.push_back(std::move(vertex));
  return static_cast<Node>(nodes_.size() - 1);
}

// Gives what its last block yields.
Dataflow::Nodes Dataflow::addRegion(ir::Region region, const Nodes& arguments, Frame& frame, bool isFolded) {
  Nodes yielded;
  std::map<void*, size_t> branches;
  for (bool isFirst = true; const ir::Block block : region.blocks()) {
    for (const ir::Value argument : block.arguments()) {
      const size_t position = argument.position();
      frame.nodes[argument.impl()] = isFirst && position < arguments.size() ? arguments[position] : add({});
    }
    isFirst = false;
    for (const ir::Op op : block.ops()) {
      const size_t instance = instances_.size();
      addOp(op, frame, isFolded);
      yielded = instances_[instance].operands;
      if (!op.successors().empty()) branches[block.impl()] = instance;
    }
  }
  if (!branches.empty()) linkBlocks(region.blocks(), branches, frame);
  return yielded;
}

// A branch's operands end with those of its successors. Where paths meet, any input may have chosen among them, but
// the counter of a loop depends only on what it is given.
void Dataflow::linkBlocks(const std::vector<ir::Block>& blocks, const std::map<void*, size_t>& branches, Frame& frame) {
  std::unordered_set<void*> earlier;
  std::unordered_set<void*> heads;
  for (const ir::Block block : blocks) {
    earlier.insert(block.impl());
    if (!branches.contains(block.impl())) continue;
    const Instance& branch = instances_[branches.at(block.impl())];
    std::vector<ir::Value> taken;
    for (const ir::Block successor : branch.op.successors()) {
      std::ranges::copy(successor.arguments(), std::back_inserter(taken));
      if (earlier.contains(successor.impl())) heads.insert(successor.impl());
    }
    for (size_t i = 0; i < taken.size(); ++i) {
      if (const std::optional<Node> passed = linedUp(branch.operands, i, taken.size()))
        nodes_[frame.nodes.at(taken[i].impl())].carried.push_back(*passed);
    }
  }
  for (const ir::Block block : std::span(blocks).subspan(1)) {
    for (const ir::Value argument : heads.contains(block.impl()) ? std::vector<ir::Value>() : block.arguments())
      nodes_[frame.nodes.at(argument.impl())].others.push_back(anyInput_);
  }
}

Dataflow::Nodes Dataflow::addCall(ir::Function callee, const Nodes& arguments, const Frame& frame, size_t caller,
                                  bool isFolded) {
  if (frame.depth >= kDeepestCall || nodes_.size() >= kMostNodes || callee == frame.function) return {};
  Frame inner{callee, caller, frame.depth + 1};
  return addRegion(callee.regions()[0], arguments, inner, isFolded);
}

// Gives what each region and callee yields.
std::vector<Dataflow::Nodes> Dataflow::addBodies(size_t instance, Frame& frame) {
  const auto [op, facts, operands, result, wasFolded] = Instance(instances_[instance]);
  const bool folds = facts.is(Fact::appliesToElements) && (facts.is(Fact::orderFree) || facts.is(Fact::ordering));
  // A structured op's body may do anything to its inputs' elements before it combines them with its outputs'.
  const size_t fresh = folds && ir::isStructured(op) ? ir::Structure(op).inputCount : 0;
  const bool isFolded = wasFolded || (folds && fresh == 0);
  std::vector<Nodes> taken;
  const auto argumentsOf = [&](ir::Region region) {
    const size_t count = region.blocks().empty() ? 0 : region.blocks()[0].arguments().size();
    Nodes arguments;
    for (size_t i = 0; i < count; ++i) {
      const std::optional<Node> operand =
          wasFolded || (folds && i >= fresh) ? std::nullopt : linedUp(operands, i, count);
      arguments.push_back(operand ? add({.carried = {*operand}}) : add({.others = operands}));
    }
    return taken.emplace_back(std::move(arguments));
  };
  std::vector<Nodes> yields;
  for (const ir::Region region : op.regions())
    yields.push_back(addRegion(region, argumentsOf(region), frame, isFolded));
  for (const ir::Function callee : places_.at(op.impl()).callees)
    yields.push_back(addCall(callee, argumentsOf(callee.regions()[0]), frame, instance, isFolded));
  if (!facts.is(Fact::loop)) return yields;
  // A loop's values come round again, and depend on what ends it.
  for (const Nodes& arguments : taken) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      Vertex& argument = nodes_[arguments[i]];
      for (const Nodes& yielded : yields) {
        if (yielded.size() >= arguments.size()) argument.carried.push_back(*linedUp(yielded, i, arguments.size()));
        if (yielded.size() != arguments.size() && !yielded.empty()) argument.others.push_back(yielded[0]);
      }
      if (operands.size() > arguments.size())
        argument.others.insert(argument.others.end(), operands.begin(), operands.end());
    }
  }
  return yields;
}

void Dataflow::addOp(ir::Op op, Frame& frame, bool isFolded) {
  const auto [entry, isNew] = places_.try_emplace(op.impl());
  Place& place = entry->second;
  if (isNew) place = {frame.function, calleesOf(op), factsOf(registry_, op), digestOf(op)};
  const OpFacts& facts = place.facts;
  Nodes operands;
  for (const ir::Value operand : op.operands()) {
    const auto found = frame.nodes.find(operand.impl());
    operands.push_back(found == frame.nodes.end() ? anyInput_ : found->second);
  }
  const size_t instance = instances_.size();
  instances_.push_back({op, facts, operands, anyInput_, isFolded});
  instanceByCaller_[{op.impl(), frame.caller}] = instance;

  const std::vector<ir::Value> results = op.results();
  const bool isCall = facts.is(Fact::call) && place.callees.size() == 1;
  const Nodes returned = isCall ? addCall(place.callees[0], operands, frame, instance, isFolded) : Nodes();
  const std::vector<Nodes> yields = isCall ? std::vector<Nodes>() : addBodies(instance, frame);
  const bool yieldsResults = !facts.is(Fact::appliesToElements) || (!facts.is(Fact::orderFree) && ir::isStructured(op));
  const bool handsOnYields = !yields.empty() && facts.flow == Flow::forwarding && yieldsResults;
  const auto vertexOf = [&](size_t position) {
    Vertex vertex{.digest = mixed(place.digest, position), .instance = instance};
    for (size_t i = 0; i < operands.size(); ++i)
      (!handsOnYields && carries(facts, i, operands.size()) ? vertex.carried : vertex.others).push_back(operands[i]);
    for (const Nodes& yielded : yields) {
      const std::optional<Node> own = handsOnYields ? linedUp(yielded, position, results.size()) : std::nullopt;
      if (own) vertex.carried.push_back(*own);
      if (!own) vertex.others.insert(vertex.others.end(), yielded.begin(), yielded.end());
    }
    return vertex;
  };
  for (size_t i = 0; i < std::max<size_t>(results.size(), 1); ++i) {
    const Node node = i < returned.size() ? returned[i] : add(vertexOf(i));
    if (i == 0) instances_[instance].result = node;
    if (i >= results.size()) break;
    frame.nodes[results[i].impl()] = node;
    nodes_[node].isBoolean = results[i].type().element.is(kBoolean);
  }
  // What is read from an object depends on what was written to it.
  for (size_t i = 0; facts.is(Fact::writes) && i < operands.size(); ++i) {
    if (op.operands()[i].type().element.storage() == Storage::handle)
      nodes_[operands[i]].others.push_back(instances_[instance].result);
    if (op.operands()[i].type().form == Type::Form::buffer && ir::mayWriteTo(op, op.operands()[i]))
      nodes_[operands[i]].carried.push_back(instances_[instance].result);
  }
  if (facts.is(Fact::views) && !operands.empty()) nodes_[operands[0]].carried.push_back(instances_[instance].result);
}

std::vector<bool> Dataflow::spread(std::vector<bool> marks) const {
  const auto isMarked = [&](Node node) -> bool { return marks[node]; };
  for (bool spreads = true; spreads;) {
    spreads = false;
    for (Node node = 0; node < nodes_.size(); ++node) {
      if (marks[node]) continue;
      marks[node] =
          std::ranges::any_of(nodes_[node].carried, isMarked) || std::ranges::any_of(nodes_[node].others, isMarked);
      spreads = spreads || marks[node];
    }
  }
  return marks;
}

void Dataflow::spreadVariation() {
  std::vector<bool> inputs;
  for (const Vertex& vertex : nodes_) inputs.push_back(vertex.varies);
  for (Node node = 0; const bool varies : spread(std::move(inputs))) nodes_[node++].varies = varies;
}

// A digest leaves out what comes round a loop, and what is written to an object later.
std::function<bool(Dataflow::Node, Dataflow::Node)> Dataflow::differenceFrom(const Dataflow& other) const {
  const auto affected = [](const Dataflow& own, const Dataflow& theirs) {
    std::unordered_set<uint64_t> known;
    for (const Vertex& vertex : theirs.nodes_) known.insert(vertex.digest);
    std::vector<bool> changed;
    for (const Vertex& vertex : own.nodes_) changed.push_back(!known.contains(vertex.digest));
    return own.spread(std::move(changed));
  };
  return [this, &other, here = affected(*this, other), there = affected(other, *this)](Node own, Node theirs) {
    return nodes_[own].digest != other.nodes_[theirs].digest || here[own] || there[theirs];
  };
}

std::optional<size_t> Dataflow::instanceOf(ir::Op op, size_t caller) const {
  const auto found = instanceByCaller_.find({op.impl(), caller});
  return found == instanceByCaller_.end() ? std::nullopt : std::optional(found->second);
}

const Dataflow::Place* Dataflow::placeOf(ir::Op op) const {
  const auto found = places_.find(op.impl());
  return found == places_.end() ? nullptr : &found->second;
}

std::vector<Dataflow::Source> Dataflow::sourcesOf(const std::vector<Node>& nodes) const {
  std::vector<std::pair<Node, bool>> queue;
  std::vector<bool> seen(2 * nodes_.size());
  const auto visit = [&](Node node, bool isDirect) {
    if (!varies(node) || seen[2 * node + (isDirect ? 1 : 0)]) return;
    seen[2 * node + (isDirect ? 1 : 0)] = true;
    queue.emplace_back(node, isDirect);
  };
  for (const Node node : nodes) visit(node, true);
  std::vector<Source> sources;
  std::vector<bool> isListed(inputOfLeaf_.size());
  std::vector<Node> origins;
  for (size_t next = 0; next < queue.size();) {
    const auto [node, isDirect] = queue[next++];
    const Vertex& vertex = nodes_[node];
    for (const Node operand : vertex.carried) visit(operand, isDirect);
    for (const Node operand : vertex.others) visit(operand, false);
    if (vertex.input) origins.push_back(node);
  }
  for (const Node node : origins) {
    const auto own = std::ranges::equal_range(inputOfLeaf_, *nodes_[node].input);
    for (auto at = own.begin(); at != own.end(); ++at) {
      const auto leaf = static_cast<size_t>(at - inputOfLeaf_.begin());
      if (!isListed[leaf]) sources.push_back({leaf, seen[2 * node + 1]});
      isListed[leaf] = true;
    }
  }
  return sources;
}

std::vector<size_t> Dataflow::comparisonsBehind(Node node) const {
  std::vector<size_t> comparisons;
  std::vector<Node> queue{node};
  std::unordered_set<Node> seen{node};
  for (size_t next = 0; next < queue.size();) {
    const Vertex& vertex = nodes_[queue[next++]];
    if (vertex.instance && instances_[*vertex.instance].facts.is(Fact::comparison)) {
      comparisons.push_back(*vertex.instance);
      continue;
    }
    for (const Nodes* operands : {&vertex.carried, &vertex.others}) {
      for (const Node operand : *operands) {
        if (nodes_[operand].isBoolean && varies(operand) && seen.insert(operand).second) queue.push_back(operand);
      }
    }
  }
  return comparisons;
}

std::vector<int> Dataflow::distancesFromChange(const Dataflow& other) const {
  std::unordered_set<uint64_t> known;
  for (const Vertex& vertex : other.nodes_) known.insert(vertex.digest);
  for (const auto& [op, place] : other.places_) known.insert(place.digest);
  const auto isChanged = [&](Node node) { return !known.contains(nodes_[node].digest); };
  const auto forOperands = [&](Node node, const auto& visit) {
    std::ranges::for_each(nodes_[node].carried, visit);
    std::ranges::for_each(nodes_[node].others, visit);
  };
  const auto stepOf = [&](Node node) {
    return nodes_[node].instance && instances_[*nodes_[node].instance].facts.is(Fact::wrapper) ? 0 : 1;
  };
  std::vector<int> distances(nodes_.size(), kFar);
  for (Node node = 0; node < nodes_.size(); ++node) {
    if (!isChanged(node)) continue;
    std::optional<int> nearest;
    forOperands(node, [&](Node operand) {
      if (operand < node && isChanged(operand))
        nearest = std::min(nearest.value_or(kFar), distances[operand] + (varies(operand) ? stepOf(node) : 0));
    });
    const std::optional<size_t> instance = nodes_[node].instance;
    const bool isNewOp = instance && !known.contains(placeOf(instances_[*instance].op)->digest);
    distances[node] = isNewOp ? 0 : nearest.value_or(0);
  }
  // What feeds a change, such as the condition of a changed select, decides whether it shows.
  for (auto node = static_cast<Node>(nodes_.size()); node-- > 0;)
    forOperands(
        node, [&](Node operand) { distances[operand] = std::min(distances[operand], distances[node] + stepOf(node)); });
  return distances;
}

// Back from the results, for as long as the ops are the same and the computations are not.
std::vector<Dataflow::Twin> Dataflow::twinsIn(const Dataflow& other) const {
  std::vector<std::pair<Node, Node>> queue;
  std::vector<bool> seen(nodes_.size());
  const auto differ = differenceFrom(other);
  const auto visit = [&](const Nodes& own, const Nodes& theirs) {
    for (size_t i = 0; i < own.size() && own.size() == theirs.size(); ++i) {
      if (seen[own[i]] || !differ(own[i], theirs[i])) continue;
      seen[own[i]] = true;
      queue.emplace_back(own[i], theirs[i]);
    }
  };
  visit(results_, other.results_);
  std::vector<Twin> twins;
  std::set<size_t> paired;
  for (size_t next = 0; next < queue.size();) {
    const Vertex& own = nodes_[queue[next].first];
    const Vertex& theirs = other.nodes_[queue[next++].second];
    if (own.instance.has_value() != theirs.instance.has_value()) continue;
    if (own.instance) {
      const Instance& a = instances_[*own.instance];
      const Instance& b = other.instances_[*theirs.instance];
      if (placeOf(a.op)->digest != other.placeOf(b.op)->digest || a.operands.size() != b.operands.size()) continue;
      std::vector<size_t> changed;
      for (size_t i = 0; i < a.operands.size(); ++i) {
        if (differ(a.operands[i], b.operands[i])) changed.push_back(i);
      }
      if (a.isFolded || !paired.insert(*own.instance).second) changed.clear();
      for (const size_t i : changed) twins.push_back({{*own.instance, *theirs.instance}, i, changed.size() == 1});
    }
    visit(own.carried, theirs.carried);
    visit(own.others, theirs.others);
  }
  const std::vector<int> distances = distancesFromChange(other);
  std::ranges::stable_sort(
      twins, {}, [&](const Twin& twin) { return distances[instances_[twin.instances[0]].operands[twin.operand]]; });
  return twins;
}

bool Dataflow::isEditedIn(const Dataflow& other) const {
  std::unordered_set<uint64_t> known;
  for (const auto& [op, place] : other.places_) known.insert(place.digest);
  const auto kept =
      std::ranges::count_if(places_, [&](const auto& entry) { return known.contains(entry.second.digest); });
  return 2 * kept > std::ssize(places_) &&
         !std::ranges::equal(results_, other.results_, std::not_fn(differenceFrom(other)));
}

}  // namespace assay
