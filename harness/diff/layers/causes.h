// Names why a layer differs from its counterpart. A cause counts only if undoing it makes the layer right on every
// input that showed the fault.
#pragma once

#include "harness/diff/layers/judge.h"
#include "harness/diff/layers/matching.h"
#include "reports/conversion.h"

namespace assay::layers {

// One input on which a layer exceeds its room.
struct Breach {
  Model& after;
  const Reference& before;
  const std::vector<Match>& matches;
  NodeId node;  // the layer's last
  NodeId counterpart;
  const Judgement& judgement;
};

class Inquest {
 public:
  void add(const Breach& breach);
  reports::LayerFault conclude() const;

  struct Point {
    float got;
    float want;
    float room;
  };

 private:
  std::optional<std::vector<reports::LayerFault>> survivors_;
  std::vector<std::vector<Point>> channels_;  // of the elements that no clamp has touched
};

}  // namespace assay::layers
