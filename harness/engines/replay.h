// Gives what an engine has given already.
#pragma once

#include "harness/engines/engine.h"

namespace assay {

class Replay : public Engine {
 public:
  explicit Replay(Tensors results, std::optional<Error> error = std::nullopt)
      : results_(std::move(results)), error_(std::move(error)) {}

  std::string name() const override { return "replay"; }
  Tensors run(ir::Function /*entry*/, const Tensors& /*inputs*/, const RunOptions& /*options*/) override {
    if (error_) throw Error(*error_);
    return results_;
  }

 private:
  Tensors results_;
  std::optional<Error> error_;
};

}  // namespace assay
