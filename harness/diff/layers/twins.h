// Runs the ops of a trace in real numbers: without rounding their results, or their inputs, to any level.
#pragma once

#include "harness/diff/layers/trace.h"
#include "interpreter/rewrite/real_twin.h"

namespace assay::layers {

class Twins {
 public:
  explicit Twins(RunOptions options);

  // Whether the op only quantizes, dequantizes, requantizes or widens.
  bool isCast(const Node& node);
  // Nothing if the op has no twin, or if that raises an error.
  std::optional<Tensor> run(const Node& node, Tensors operands);

 private:
  struct Twin {
    std::optional<ir::RealTwin> made;
    bool isCast = false;
  };

  Twin& twinOf(const Node& node);

  RunOptions options_;
  std::unordered_map<void*, Twin> twins_;
  Program program_;
};

}  // namespace assay::layers
