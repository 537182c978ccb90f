// One of the two functions that are compared, and the ways to run it.
#pragma once

#include "harness/diff/behavior.h"
#include "harness/diff/decisions.h"
#include "harness/diff/modules.h"
#include "harness/diff/watcher.h"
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
  Behavior run(Tensors inputs, const RunOptions& options);
  // In the interpreter, and the branches that it takes do not count as reached. The perturber may be null.
  Behavior runVaried(Tensors inputs, const RunOptions& options, Perturber* perturber);
  // Has no values if the function has no wide mode. It keeps to the decisions, unless they are null.
  Behavior runWide(Tensors inputs, const RunOptions& options, const Decisions* decisions);

  // Where its runs from now on find their arguments and globals.
  CallerMemory& placement() { return placement_; }

  ir::Function function() const { return function_; }
  // As computesNoFloats.
  bool isExact();
  bool hasEngine() const { return engine_ != nullptr; }
  // What its runs have come to, in a form that a copy of the function understands.
  struct Reach {
    std::vector<bool> places;  // the module's ops and blocks, in order
    OpUsage usage;
  };
  Reach reach() const;
  void add(const Reach& ofCopy);
  OpUsage usage() const;
  // By the true runs so far. Nothing is known of an engine's.
  std::vector<Branch> unreached() const;

 private:
  Behavior watch(Tensors inputs, RunOptions options, Engine* engine, Places* reached);

  ir::Function function_;
  Program program_;
  ModuleCache& cache_;
  Engine* engine_;
  Places reached_;
  OpUsage usageOfCopies_;
  std::optional<bool> isExact_;
  CallerMemory placement_;
  std::unique_ptr<Subject> wide_;
};

}  // namespace assay
