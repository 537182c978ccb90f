// Runs one function for the search's own sake, and tells a listener what each instance of an op takes and gives.
#pragma once

#include "harness/inputs/dataflow.h"
#include "interpreter/exec/lanes.h"
#include "interpreter/exec/program.h"

namespace assay {

using Operands = std::span<const Tensor* const>;

class Listener {
 public:
  virtual ~Listener() = default;
  virtual void onOperands(size_t /*instance*/, Operands /*operands*/) {}
  // Of its first result.
  virtual void onResult(size_t /*instance*/, const Tensor& /*result*/) {}
};

class Probe : LaneObserver {
 public:
  using Builder = std::function<Tensors(const Tensors& leaves)>;

  struct Limits {
    int64_t work = INT64_MAX;
    int64_t steps;
    int64_t tensorBytes;
  };

  Probe(ir::Function entry, const Registry& registry, RunOptions options, std::vector<size_t> inputOfLeaf,
        Builder build);

  // Gives the error that the run ended in, if any.
  std::optional<Error> run(const Tensors& leaves, Listener& listener);
  // From now on a run gets little more room than the last took, so an input that makes a loop endless costs little.
  void limitToLastRun();
  Limits& limits() { return limits_; }

  const Dataflow& flow() const { return flow_; }
  // In elements made, with a share for each op.
  int64_t work() const { return work_; }
  int64_t lastWork() const { return work_ - workAtStart_; }

 private:
  void onOp(ir::Op op, Operands operands) override;
  void onValue(ir::Value value, const Tensor& tensor) override;
  std::optional<size_t> instanceOf(ir::Op op, const Dataflow::Place* place);

  ir::Function entry_;
  RunOptions options_;
  Limits limits_;
  Builder build_;
  Program program_;
  Dataflow flow_;
  Listener* listener_ = nullptr;
  std::unordered_map<void*, size_t> callers_;  // of each function, the instance that last ran it
  ir::Op lastOp_;
  std::optional<size_t> lastInstance_;
  int64_t work_ = 0;
  int64_t workAtStart_ = 0;
  int64_t largestTensor_ = 0;
};

}  // namespace assay
