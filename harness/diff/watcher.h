// Fills in a behavior while a function runs, and jitters its values on request.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "harness/diff/behavior.h"
#include "harness/diff/jitter.h"
#include "harness/inputs/random.h"
#include "interpreter/exec/context.h"
#include "interpreter/exec/perturber.h"

namespace assay {

class Watcher : public Observer, public Perturber {
 public:
  // Blocks that are entered join `reached`.
  Watcher(ir::Function entry, Behavior& behavior, std::unordered_set<void*>& reached, Jitter jitter)
      : entry_(entry), behavior_(behavior), reached_(reached), jitter_(jitter), random_(jitter.seed) {}

  // Adds the named resources, and the calls of uninterpreted ops, to the behavior.
  void finish();

 private:
  struct UninterpretedCall {
    uint64_t digest;
    std::vector<Observed> operands;
  };

  void onValue(ir::Value value, const Tensor& tensor) override;
  void onBlock(ir::Block block) override { reached_.insert(block.impl()); }
  void onOp(ir::Op op, std::span<const Tensor* const> operands) override;
  void perturbValue(ir::Value value, Tensor& tensor) override;
  void perturbOperands(ir::Op op, std::span<Tensor* const> operands) override;

  void noteResource(ir::Value value, const Tensor& handle);
  void noteFloats(ir::Value value, const Tensor& tensor);
  bool isQuantizedAnew(ir::Value value, const Tensor& tensor) const;

  ir::Function entry_;
  Behavior& behavior_;
  std::unordered_set<void*>& reached_;
  Jitter jitter_;
  Random random_;
  ir::Op summing_;  // the last sum to start
  Tensors terms_;
  std::unordered_map<void*, unsigned> specials_;              // the kinds of special float that each value has held
  std::map<std::string, std::pair<Tensor, bool>> resources_;  // by name, with whether it is optional
  std::map<std::string, std::vector<UninterpretedCall>, std::less<>> calls_;
};

}  // namespace assay
