// One of the two functions that are compared, and the ways to run it.
#pragma once

#include <unordered_set>

#include "harness/diff/jitter.h"
#include "harness/diff/outcome.h"
#include "harness/inputs/flow.h"
#include "interpreter/exec/program.h"
#include "interpreter/rewrite/rewrite.h"

namespace assay {

// Runs a function outside the interpreter.
using Engine = std::function<Tensors(ir::Function, const Tensors& inputs)>;

class Subject {
 public:
  // The registry must outlive it. With an engine, the results and errors are the engine's.
  Subject(ir::Function function, const Registry& registry, Engine engine = nullptr)
      : function_(function), program_(registry), engine_(std::move(engine)) {}

  // The inputs are quantized or dequantized where the function takes them so. A run changes the objects among them.
  Outcome run(Tensors inputs, const RunOptions& options) { return runJittered(std::move(inputs), options, {}); }
  Outcome runJittered(Tensors inputs, const RunOptions& options, Jitter jitter);
  // Has no values if the function has no wide mode.
  Outcome runWide(Tensors inputs, const RunOptions& options);

  ir::Function function() const { return function_; }
  bool hasEngine() const { return engine_ != nullptr; }
  const OpUsage& usage() const { return program_.usage(); }
  // By the true runs so far.
  std::vector<Branch> unreached() const;

 private:
  ir::Function function_;
  Program program_;
  Engine engine_;
  std::unordered_set<void*> reached_;
  bool triedWidening_ = false;
  std::optional<ir::Copy> wideCopy_;
  std::unique_ptr<Subject> wide_;
};

}  // namespace assay
