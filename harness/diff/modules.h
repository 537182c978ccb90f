// What comparisons need of whole modules. It is worked out once, so that no function costs as much as its module.
#pragma once

#include <map>
#include <unordered_map>

#include "harness/diff/conventions.h"
#include "interpreter/exec/verify.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/rewrite.h"

namespace assay {

// The functions that callers outside the module can reach: the public ones, or all if it has none.
std::vector<ir::Function> comparedFunctions(const ir::Module& module);

class Counterparts {
 public:
  Counterparts(const ir::Module& before, const ir::Module& after);

  // The function of the same name, or none. Between modules with one entry each, names do not matter.
  ir::Function of(ir::Function function) const;

 private:
  std::unordered_map<void*, ir::Function> found_;
};

// The modules that it is asked about must outlive it.
class ModuleCache {
 public:
  // As withUninterpretedOps gives it.
  const Registry& uninterpretedOps(ir::Function function);
  // The function in the wide mode; none if an op that it can reach would mean something else there.
  ir::Function widened(ir::Function function);
  // The op in that mode, once a function of its module has been widened.
  ir::Op widenedOp(ir::Op op) const;
  // Whether the function's module computes any quantized value.
  bool isQuantized(ir::Function function);
  Verifier& verifier() { return verifier_; }
  Conventions& conventions() { return conventions_; }

 private:
  struct Wide {
    ir::Copy copy;
    std::unordered_map<void*, ir::Op> ops;  // by their originals
  };

  Conventions conventions_;
  std::map<void*, Registry> registries_;
  std::map<void*, Wide> wide_;
  std::map<void*, bool> hasWideMode_;  // by function
  std::map<void*, bool> quantized_;
  Verifier verifier_{builtinOps()};
};

}  // namespace assay
