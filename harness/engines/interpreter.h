// The interpreter as an engine.
#pragma once

#include "harness/engines/engine.h"
#include "interpreter/exec/program.h"
#include "interpreter/ops/builtin.h"

namespace assay {

// It keeps nothing between runs, so it may outlive the modules that it has run.
class Interpreter : public Engine {
 public:
  std::string name() const override { return "assay"; }
  std::string version() const override { return ASSAY_VERSION; }
  Tensors run(ir::Function entry, const Tensors& inputs, const RunOptions& options) override {
    return Program(builtinOps()).run(entry, inputs, options);
  }
};

}  // namespace assay
