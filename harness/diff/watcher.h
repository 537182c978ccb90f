// Fills in an outcome while a function runs, and jitters its values on request.
#pragma once

#include <map>
#include <unordered_set>

#include "harness/diff/jitter.h"
#include "harness/diff/outcome.h"
#include "harness/inputs/random.h"
#include "interpreter/exec/context.h"

namespace assay {

class Watcher : public Observer {
 public:
  // Blocks that are entered join `reached`.
  Watcher(ir::Function entry, Outcome& outcome, std::unordered_set<void*>& reached, Jitter jitter)
      : entry_(entry), outcome_(outcome), reached_(reached), jitter_(jitter), random_(jitter.seed) {}

  // Adds the named resources, and the calls of uninterpreted ops, to the outcome.
  void finish();

 private:
  struct UninterpretedCall {
    uint64_t digest;
    std::vector<Observed> operands;
  };

  void onValue(ir::Value value, const Tensor& tensor) override;
  void onBlock(ir::Block block) override { reached_.insert(block.impl()); }
  void onOp(ir::Op op, std::span<const Tensor* const> operands) override;

  void noteResource(ir::Value value, const Tensor& handle);
  void noteFloats(ir::Value value, const Tensor& tensor);
  bool isQuantizedAnew(ir::Value value, const Tensor& tensor) const;

  ir::Function entry_;
  Outcome& outcome_;
  std::unordered_set<void*>& reached_;
  Jitter jitter_;
  Random random_;
  ir::Op summing_;  // the last sum to start
  Tensors terms_;
  std::unordered_map<void*, unsigned> specials_;              // the kinds of special float that each value has held
  std::map<std::string, std::pair<Tensor, bool>> resources_;  // by label, with whether it is optional
  std::map<std::string, std::vector<UninterpretedCall>, std::less<>> calls_;
};

}  // namespace assay
