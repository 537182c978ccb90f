// The MLIR context that a module and its copies share. Only files that include MLIR anyway include this.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "interpreter/ir/module.h"

namespace assay::ir {

// An MLIR context that keeps its first error instead of printing it. One thread at a time may use it.
struct QuietContext {
  QuietContext();

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  std::optional<Error> error;
  size_t bytesHeld = 0;
};

// Making a context takes longer than running a small program, so the last is used again until it has piled up this
// many bytes of attributes.
constexpr size_t kMostBytesOfSpareContext = 1 << 17;

// A context that no other module is using, for a source of this size.
std::shared_ptr<QuietContext> leaseContext(size_t bytes);

using OwnedModule = mlir::OwningOpRef<mlir::ModuleOp>;

struct Module::State {
  State(std::shared_ptr<QuietContext> quiet, OwnedModule root) : quiet(std::move(quiet)), root(std::move(root)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  std::shared_ptr<QuietContext> quiet;
  OwnedModule root;
};

// Takes over a module that was built or cloned in the context of another.
Module adopt(OwnedModule root);

}  // namespace assay::ir
