// Gives an engine up at its first crash or hang, since each further one would cost a restart or the whole time limit.
#pragma once

#include <optional>

#include "harness/engines/engine.h"

namespace assay {

class FailFast : public Engine {
 public:
  struct Breakdown {
    Error error;
    Tensors inputs;
  };

  explicit FailFast(Engine& engine) : engine_(engine) {}

  std::string name() const override { return engine_.name(); }
  std::string version() const override { return engine_.version(); }
  // After a breakdown, raises its error again.
  Tensors run(ir::Function entry, const Tensors& inputs, const RunOptions& options) override;

  const std::optional<Breakdown>& breakdown() const { return breakdown_; }

 private:
  Engine& engine_;
  std::optional<Breakdown> breakdown_;
};

}  // namespace assay
