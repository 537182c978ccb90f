// The graph of a function's values, with each call expanded: what feeds an op, and where two functions part.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <unordered_map>

#include <llvm/ADT/DenseMap.h>

#include "interpreter/exec/op_facts.h"

namespace assay {

class Dataflow {
 public:
  using Node = uint32_t;
  static constexpr size_t kNoCaller = SIZE_MAX;
  static constexpr int kFar = 40;

  // An op, once for each chain of calls that leads to it.
  struct Instance {
    ir::Op op;
    OpFacts facts;
    std::vector<Node> operands;
    Node result = 0;        // the first
    bool isFolded = false;  // it lies in the body of a reduction or in a comparator
  };
  struct Source {
    size_t leaf;
    bool isDirect;  // only moves and elementwise ops lie between
  };

  // An op that two functions have at the same place on the way to a result, and an operand that they compute
  // differently.
  struct Twin {
    std::array<size_t, 2> instances;
    size_t operand;
    bool isSole;  // they compute all its other operands alike
  };

  // `inputOfLeaf` says which of the function's inputs each leaf is a part of.
  Dataflow(ir::Function entry, const Registry& registry, std::vector<size_t> inputOfLeaf);

  const std::vector<Instance>& instances() const { return instances_; }
  // The instance of the op that the instance `caller` leads to.
  std::optional<size_t> instanceOf(ir::Op op, size_t caller) const;
  // The function that holds the op, and those that it runs. Absent for an op outside the graph.
  struct Place {
    ir::Op function;
    std::vector<ir::Function> callees;
    OpFacts facts;
    uint64_t digest = 0;
  };
  const Place* placeOf(ir::Op op) const;

  // Whether any input can change the value.
  bool varies(Node node) const { return nodes_[node].varies; }
  bool isBoolean(Node node) const { return nodes_[node].isBoolean; }
  // Nearest first.
  std::vector<Source> sourcesOf(const std::vector<Node>& nodes) const;
  // The instances of the comparisons that a boolean is made of.
  std::vector<size_t> comparisonsBehind(Node node) const;
  // For each node, how many ops on inputs lie between it and the first that `other` does not compute; at most kFar.
  std::vector<int> distancesFromChange(const Dataflow& other) const;
  // Those nearest to the change come first.
  std::vector<Twin> twinsIn(const Dataflow& other) const;
  // Whether `other` computes something else, but mostly with the same ops.
  bool isEditedIn(const Dataflow& other) const;

 private:
  struct Vertex {
    std::vector<Node> carried;  // whose elements become its own, one by one
    std::vector<Node> others;
    uint64_t digest = 0;  // of the whole computation
    std::optional<size_t> input;
    std::optional<size_t> instance;
    bool isBoolean = false;
    bool varies = false;
  };
  // One expansion of a function.
  struct Frame {
    ir::Op function;
    size_t caller;
    int depth;
    std::unordered_map<void*, Node> nodes;
  };
  using Nodes = std::vector<Node>;

  Node add(Vertex vertex);
  Nodes addRegion(ir::Region region, const Nodes& arguments, Frame& frame, bool isFolded);
  // `branches` has the instance that ends each block that does not leave the region.
  void linkBlocks(const std::vector<ir::Block>& blocks, const std::map<void*, size_t>& branches, Frame& frame);
  Nodes addCall(ir::Function callee, const Nodes& arguments, const Frame& frame, size_t caller, bool isFolded);
  void addOp(ir::Op op, Frame& frame, bool isFolded);
  std::vector<Nodes> addBodies(size_t instance, Frame& frame);
  // With every node that depends on a marked one marked too.
  std::vector<bool> spread(std::vector<bool> marks) const;
  void spreadVariation();
  // Tells whether a node and one of `other` may be computed differently.
  std::function<bool(Node, Node)> differenceFrom(const Dataflow& other) const;

  const Registry& registry_;
  std::vector<size_t> inputOfLeaf_;
  std::vector<Vertex> nodes_;
  std::vector<Instance> instances_;
  std::unordered_map<void*, Place> places_;
  llvm::DenseMap<std::pair<void*, size_t>, size_t> instanceByCaller_;
  Nodes results_;
  Node anyInput_ = 0;  // stands for a value whose origin is not followed
};

}  // namespace assay
