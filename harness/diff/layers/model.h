// One of the two models: its runs, and what their tensors would be in real numbers.
#pragma once

#include <map>

#include "harness/diff/layers/room.h"

namespace assay::layers {

class Model {
 public:
  Model(ir::Function entry, const RunOptions& options, bool isStream);

  // Replaces the trace. Real inputs are quantized where the model takes them so.
  void run(const Tensors& inputs);

  ir::Function entry() const { return entry_; }
  const Trace& trace() const { return trace_; }
  const Recorder& recorder() const { return recorder_; }
  Twins& twins() { return twins_; }

  // Whether the node's op is contraction or the like; false for an input.
  bool flows(NodeId id, Flow flow) const { return trace_[id].op && trace_[id].facts->flow == flow; }
  // Whether it only moves its operands' elements, or stores them in another way.
  bool copies(NodeId id) { return flows(id, Flow::movement) || (trace_[id].op && twins_.isCast(trace_[id])); }

  // `operand` gives what the users of an earlier node see.
  Estimate estimate(NodeId id, const std::function<Estimate(NodeId)>& operand);
  // The next run of a stream reads this from the variable.
  void keep(const Handle& variable, Estimate estimate) { kept_[variable] = std::move(estimate); }

  // Each tensor as a model with rounded weights means it: with the error of its last contraction as its radius.
  std::vector<Estimate> idealRun();
  // Each tensor as it is.
  std::vector<Estimate> plainRun() const;

 private:
  ir::Function entry_;
  bool isStream_;
  Recorder recorder_;
  Twins twins_;
  Trace trace_;
  Tensors inputs_;
  std::unordered_map<void*, Estimate> constants_;  // by op
  std::map<Handle, Estimate> kept_;
};

}  // namespace assay::layers
