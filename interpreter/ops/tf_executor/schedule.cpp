#include "interpreter/ops/tf_executor/schedule.h"

#include <algorithm>
#include <map>
#include <queue>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace assay::graph {
namespace {

NodeKind kindOf(ir::Op op) {
  const std::string_view name = op.name();
  if (name == "tf_executor.Merge") return NodeKind::merge;
  if (name == "tf_executor.ControlTrigger") return NodeKind::trigger;
  if (name == "tf_executor.Exit") return NodeKind::exit;
  if (name == "tf_executor.NextIteration.Source") return NodeKind::source;
  if (name == "tf_executor.NextIteration.Sink") return NodeKind::sink;
  if (name != "tf_executor.Enter") return NodeKind::plain;
  const ir::Attribute constant = op.attribute("is_constant");
  return constant && constant.as<bool>() ? NodeKind::constantEnter : NodeKind::enter;
}

struct Node {
  Step* step;
  NodeKind kind;
  llvm::SmallVector<size_t, 2> inputs;
  size_t sink = 0;  // of a source; no sink can be the first node
  bool needed = false;
  size_t frame = 0;        // that it runs in
  size_t outputFrame = 0;  // that its results are seen in
};

struct FrameLink {
  size_t parent = 0;
  size_t depth = 0;
};

class Scheduler {
 public:
  explicit Scheduler(BlockCode& graph) {
    connect(graph);
    markNeeded();
    assignFrames();
  }

  // Frames are items too, numbered after the nodes. Ties go to the order of the text.
  std::vector<Frame> frames() const {
    std::vector<llvm::SmallVector<size_t, 2>> followers(nodes_.size() + links_.size());
    std::vector<size_t> waiting(followers.size());
    for (size_t to = 0; to < nodes_.size(); ++to) {
      if (!nodes_[to].needed) continue;
      for (const size_t from : nodes_[to].inputs) {
        const auto [first, second] = siblings(from, to);
        followers[first].push_back(second);
        ++waiting[second];
      }
    }
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
    for (size_t item = 0; item < waiting.size(); ++item) {
      if (waiting[item] == 0) ready.push(item);
    }
    std::vector<Frame> frames(links_.size());
    while (!ready.empty()) {
      const size_t item = ready.top();
      ready.pop();
      place(item, frames);
      for (const size_t follower : followers[item]) {
        if (--waiting[follower] == 0) ready.push(follower);
      }
    }
    if (std::ranges::max(waiting) > 0) unsupported("a loop frame that depends on its own exits is not supported");
    return frames;
  }

 private:
  void connect(BlockCode& graph) {
    llvm::DenseMap<uint32_t, size_t> producers;
    for (Step& step : graph.steps) {
      Node node{&step, kindOf(step.op)};
      std::vector<uint32_t> slots = step.captured;
      for (const OperandSlot& operand : step.operands) slots.push_back(operand.slot);
      for (const uint32_t slot : slots) {
        if (const auto found = producers.find(slot); found != producers.end()) node.inputs.push_back(found->second);
      }
      if (node.kind == NodeKind::sink) {
        verify(step.operands.size() >= 2 && !node.inputs.empty() && nodes_[node.inputs[0]].kind == NodeKind::source &&
                   nodes_[node.inputs[0]].sink == 0,
               "a NextIteration.Sink must take a value and the token of its own NextIteration.Source");
        nodes_[node.inputs[0]].sink = nodes_.size();
      }
      for (uint32_t i = 0; i < step.results.types.size(); ++i) producers[step.results.firstSlot + i] = nodes_.size();
      nodes_.push_back(std::move(node));
    }
  }

  void markNeeded() {
    for (std::vector<size_t> pending{nodes_.size() - 1}; !pending.empty();) {
      Node& node = nodes_[pending.back()];
      pending.pop_back();
      if (std::exchange(node.needed, true)) continue;
      pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
      if (node.kind != NodeKind::source) continue;
      verify(node.sink != 0 && node.step->results.types.size() == 3,
             "a NextIteration.Source must have three results and a NextIteration.Sink");
      pending.push_back(node.sink);
    }
  }

  void assignFrames() {
    std::map<std::pair<size_t, std::string>, size_t> children;
    for (Node& node : nodes_) {
      if (!node.needed) continue;
      for (const size_t input : node.inputs) {
        if (links_[nodes_[input].outputFrame].depth > links_[node.frame].depth) node.frame = nodes_[input].outputFrame;
      }
      node.outputFrame = node.kind == NodeKind::exit ? links_[node.frame].parent : node.frame;
      if (node.kind != NodeKind::enter && node.kind != NodeKind::constantEnter) continue;
      const auto name = node.step->op.attribute("frame_name").as<std::string>();
      const auto [child, isNew] = children.try_emplace({node.frame, name}, links_.size());
      if (isNew) links_.push_back({node.frame, links_[node.frame].depth + 1});
      node.outputFrame = child->second;
    }
    for (Node& node : nodes_) {
      if (node.kind == NodeKind::source) node.frame = nodes_[node.sink].frame;
    }
    verify(nodes_.back().frame == 0, "a value that is fetched from a loop frame must pass through an Exit");
  }

  // The two items of one frame that are or hold these nodes.
  std::pair<size_t, size_t> siblings(size_t a, size_t b) const {
    size_t frameOfA = nodes_[a].frame;
    size_t frameOfB = nodes_[b].frame;
    while (frameOfA != frameOfB) {
      const bool liftA = links_[frameOfA].depth >= links_[frameOfB].depth;
      size_t& frame = liftA ? frameOfA : frameOfB;
      (liftA ? a : b) = nodes_.size() + frame;
      frame = links_[frame].parent;
    }
    return {a, b};
  }

  void place(size_t item, std::vector<Frame>& frames) const {
    if (item >= nodes_.size()) {
      const size_t frame = item - nodes_.size();
      if (frame != 0) frames[links_[frame].parent].items.push_back({.frame = frame});
      return;
    }
    const Node& node = nodes_[item];
    if (!node.needed || item == nodes_.size() - 1 || node.kind == NodeKind::sink) return;
    Frame& frame = frames[node.frame];
    if (node.kind == NodeKind::source) return frame.backEdges.push_back({node.step, nodes_[node.sink].step});
    frame.items.push_back({node.step, node.kind});
    if (node.kind == NodeKind::enter) frames[node.outputFrame].firstIterationOnly.push_back(node.step);
    if (node.kind == NodeKind::exit) frame.exits.push_back(node.step);
  }

  std::vector<Node> nodes_;
  std::vector<FrameLink> links_{1};
};

}  // namespace

std::vector<Frame> schedule(BlockCode& graph) { return Scheduler(graph).frames(); }

}  // namespace assay::graph
