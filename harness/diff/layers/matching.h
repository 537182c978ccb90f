// Finds, on one input, which tensor of BEFORE each of AFTER's stands for. docs/design/layers.md tells how.
#pragma once

#include "harness/diff/layers/reference.h"

namespace assay::layers {

struct Match {
  Estimate own;     // what the node's op makes of what its operands hand on
  Estimate handed;  // to its users: the counterpart if there is one, else its own
  std::optional<NodeId> counterpart;
  // The earlier tensor of BEFORE that it equals, where its users need the counterpart.
  std::optional<NodeId> instead;
};

// One for each node of AFTER's trace. `due` has BEFORE's node for each of AFTER's results, of the same shape.
std::vector<Match> matchTensors(Model& after, const Reference& before, const std::vector<NodeId>& due);

// The ops that were checked together with a node: itself and those without a counterpart behind it, in order.
std::vector<NodeId> layerEndingIn(NodeId last, const Trace& after, const std::vector<Match>& matches);

}  // namespace assay::layers
