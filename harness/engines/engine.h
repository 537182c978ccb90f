// What runs a program, and what rewrites one. The RunOptions of each call hold its limits and its cancellation.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "interpreter/exec/context.h"

namespace assay {

class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::string name() const = 0;
  // Empty if it is not known.
  virtual std::string version() const { return ""; }

  // One run from fresh state. Raises a run-time error if the program does, `unsupported` on a refusal, a limit error
  // on a hang and an internal one on a crash.
  virtual Tensors run(ir::Function entry, const Tensors& inputs, const RunOptions& options) = 0;
  // A Python script that makes that run without assay, and prints its results. Empty if there is none.
  virtual std::string script(ir::Function /*entry*/, const Tensors& /*inputs*/, const RunOptions& /*options*/) {
    return "";
  }
};

class Pass {
 public:
  virtual ~Pass() = default;

  virtual std::string name() const = 0;
  virtual std::string version(const RunOptions& /*options*/) const { return "unknown"; }

  // From a module to a module, as text or bytecode. Raises `unsupported` on a refusal and a limit error on a hang.
  // Any other failure is an ill-formed input, with Cause::crashed if the pass died.
  virtual std::string rewrite(std::string_view program, const RunOptions& options) = 0;
};

// They run one after another.
using Passes = std::vector<std::shared_ptr<Pass>>;

bool isCancelled(const RunOptions& options);
// Raises a limit error if so.
void checkCancelled(const RunOptions& options);

}  // namespace assay
