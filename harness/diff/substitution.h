// Gives one op other operands, where a Perturber's change would also reach their later users.
#pragma once

#include <utility>

#include <llvm/ADT/STLExtras.h>

#include "interpreter/ir/op.h"

namespace assay {

class Substitution {
 public:
  // Before each op, and before any replacement. An op that raised an error has left slots behind that may be gone.
  void begin(ir::Op op) {
    std::erase_if(replaced_, [&](const Replaced& entry) { return entry.op == op; });
  }

  // An absent value replaces nothing.
  void replace(ir::Op op, Tensor& slot, Tensor value) {
    if (value) replaced_.push_back({op, &slot, std::exchange(slot, std::move(value))});
  }

  // Once the op has given a result.
  void end(ir::Op op) {
    for (auto& entry : llvm::reverse(replaced_)) {
      if (entry.op == op) *entry.slot = std::move(entry.original);
    }
    begin(op);
  }

 private:
  struct Replaced {
    ir::Op op;
    Tensor* slot;
    Tensor original;
  };

  std::vector<Replaced> replaced_;
};

}  // namespace assay
