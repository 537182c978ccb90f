// Every tensor of one run, with the op that made it from which others. Calls, graphs and loops leave no mark in it.
#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "interpreter/exec/program.h"

namespace assay::layers {

using NodeId = size_t;
inline constexpr NodeId kAbsent = SIZE_MAX;

struct Node {
  Tensor value;
  ir::Op op;                       // none for an input, or for what a variable held before the run
  const OpFacts* facts = nullptr;  // of that op
  size_t position = 0;             // among its results, or among the inputs
  std::vector<NodeId> operands;
  bool varies = false;  // with the inputs
  Handle variable;      // that it was read from, if an earlier run left it there
};

// An operand comes before its users.
struct Trace {
  struct Write {
    Handle variable;
    NodeId node;
  };

  const Node& operator[](NodeId id) const { return nodes[id]; }

  std::vector<Node> nodes;
  std::vector<NodeId> results;
  std::vector<Write> writes;  // apart from those that give a variable its first value
};

class Recorder {
 public:
  // In a stream, each run starts from the state that the last one left.
  Recorder(ir::Function entry, RunOptions options, bool isStream);
  ~Recorder();

  Trace run(Tensors inputs);

  const OpUsage& usage() const { return program_.usage(); }

 private:
  class Recording;

  ir::Function entry_;
  RunOptions options_;
  bool isStream_;
  Program program_;
  std::unique_ptr<Recording> recording_;
  std::optional<Context> context_;
};

}  // namespace assay::layers
