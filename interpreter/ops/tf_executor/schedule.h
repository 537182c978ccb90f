// Orders the nodes of a tf_executor graph. Each loop frame runs as a unit, one whole iteration at a time.
#pragma once

#include <vector>

#include "interpreter/exec/code.h"

namespace assay::graph {

enum class NodeKind : uint8_t { plain, merge, trigger, enter, constantEnter, exit, source, sink };

struct Frame {
  // A node, or a frame inside this one.
  struct Item {
    Step* step = nullptr;
    NodeKind kind = NodeKind::plain;
    size_t frame = 0;
  };
  struct BackEdge {
    Step* source;
    Step* sink;
  };

  std::vector<Item> items;  // each after those it depends on
  std::vector<BackEdge> backEdges;
  std::vector<Step*> firstIterationOnly;  // the Enter nodes that are not constant
  std::vector<Step*> exits;
};

// The first frame is the graph itself. Nodes that the fetch does not depend on are left out.
std::vector<Frame> schedule(BlockCode& graph);

}  // namespace assay::graph
