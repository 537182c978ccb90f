// Fills in a behavior while a function runs.
#pragma once

#include <map>
#include <unordered_set>

#include <llvm/ADT/DenseSet.h>

#include "harness/diff/behavior.h"
#include "interpreter/exec/lanes.h"

namespace assay {

// Ops and blocks.
using Places = llvm::DenseSet<void*>;

class Watcher : public LaneObserver, public PrintListener {
 public:
  // The blocks that are entered and the ops that run join `reached`, unless it is null.
  Watcher(ir::Function entry, Behavior& behavior, Places* reached, bool runsUninterpreted)
      : entry_(entry), behavior_(behavior), reached_(reached), runsUninterpreted_(runsUninterpreted) {}

  // Adds the named resources, what was printed, and the calls of uninterpreted ops, to the behavior.
  void finish();

 private:
  struct UninterpretedCall {
    uint64_t digest;
    std::vector<Observed> operands;
  };

  void onValue(ir::Value value, const Tensor& tensor) override;
  void onBlock(ir::Block block) override;
  void onOp(ir::Op op, std::span<const Tensor* const> operands) override;
  void onPrint(std::span<const PrintedPiece> pieces) override;

  void noteResource(ir::Value value, const Tensor& handle);
  void noteWrite(ir::Op op, const Tensor& handle);

  ir::Function entry_;
  Behavior& behavior_;
  Places* reached_;
  bool runsUninterpreted_;
  std::map<std::string, std::pair<Tensor, bool>> resources_;  // by name, with whether it is optional while unchanged
  std::unordered_set<Handle> changed_;
  std::map<std::string, std::vector<UninterpretedCall>, std::less<>> calls_;
};

}  // namespace assay
