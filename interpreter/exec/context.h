// The state of one run: its budgets, its resources and who watches it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "interpreter/ir/op.h"

namespace assay {

class Observer {
 public:
  virtual ~Observer() = default;
  // A result or block argument has taken a value, which is not yet held against its declared type.
  virtual void onValue(ir::Value /*value*/, const Tensor& /*tensor*/) {}
  virtual void onBlock(ir::Block /*block*/) {}
  // The op is about to run.
  virtual void onOp(ir::Op /*op*/, std::span<const Tensor* const> /*operands*/) {}
};

class Perturber;

struct RunOptions {
  uint64_t seed = 0;
  int64_t maxSteps = 300'000'000;  // ops run, blocks entered and dataset elements made
  int64_t maxCallDepth = 10'000;
  double maxSeconds = 120;
  int64_t maxTensorBytes = INT64_MAX;  // where this run may have less than tensorLimits() allows
  // Asked now and then. Once it is true, the run ends as at a limit.
  std::function<bool()> isCancelled;
  // Where a specification allows a few results (a singular vector's sign, the order of ties), 0 asks for the usual
  // one, with marks on what is open. Any other number picks one of them, and marks nothing.
  uint64_t choice = 0;
  int64_t vscale = 2;  // the factor of a scalable vector's length
  Observer* observer = nullptr;
  Perturber* perturber = nullptr;  // only together with an observer
  // Receives what the program prints. Without it that text is dropped.
  std::function<void(std::string_view)> print;
  // If set, a value that contradicts its declared type is passed here and the run goes on.
  std::function<void(const Error&)> onContradiction;
};

class Context {
 public:
  explicit Context(RunOptions options);

  const RunOptions& options() const { return options_; }
  void print(std::string_view text) const;

  // The run's one T, made on first use. Kernels outlive runs, so all their mutable state belongs here.
  template <class T>
  T& state() {
    static constexpr char kKey = 0;
    std::shared_ptr<void>& slot = stateSlot(&kKey);
    if (slot == nullptr) slot = std::make_shared<T>();
    return *static_cast<T*>(slot.get());
  }

  // Spends one step. A kernel calls this in any loop that its operands' sizes do not bound.
  void step(int64_t count = 1) {
    steps_ += count;
    if (steps_ >= nextCheck_) checkBudgets();
  }
  void checkBudgets();

  // The rest is the executor's.
  Tensor* frame = nullptr;  // the slots of the running function
  int64_t callDepth = 0;
  bool sawUnspecified = false;

 private:
  std::shared_ptr<void>& stateSlot(const void* key);

  RunOptions options_;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> states_;
  int64_t steps_ = 0;
  int64_t nextCheck_ = 0;
  double deadline_;
};

}  // namespace assay
