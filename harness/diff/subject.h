// One of the two functions that are compared, and the ways to run it.
#pragma once

#include <unordered_set>

#include "harness/diff/behavior.h"
#include "harness/diff/jitter.h"
#include "harness/diff/modules.h"
#include "harness/engines/engine.h"
#include "harness/inputs/flow.h"
#include "interpreter/exec/program.h"

namespace assay {

class Subject {
 public:
  // What it is given must outlive it. With an engine, the results and errors are the engine's.
  Subject(ir::Function function, const Registry& registry, ModuleCache& cache, Engine* engine = nullptr)
      : function_(function), program_(registry), cache_(cache), engine_(engine) {}

  // The inputs are quantized or dequantized where the function takes them so. A run changes the objects among them.
  Behavior run(Tensors inputs, const RunOptions& options) { return runJittered(std::move(inputs), options, {}); }
  Behavior runJittered(Tensors inputs, const RunOptions& options, Jitter jitter);
  // Has no values if the function has no wide mode.
  Behavior runWide(Tensors inputs, const RunOptions& options);

  ir::Function function() const { return function_; }
  bool hasEngine() const { return engine_ != nullptr; }
  const OpUsage& usage() const { return program_.usage(); }
  // By the true runs so far.
  std::vector<Branch> unreached() const;

 private:
  ir::Function function_;
  Program program_;
  ModuleCache& cache_;
  Engine* engine_;
  std::unordered_set<void*> reached_;
  std::unique_ptr<Subject> wide_;
};

}  // namespace assay
