// What some of MLIR's verifiers take for granted, and crash without. Only files that include MLIR anyway include this.
#pragma once

#include <mlir/IR/Operation.h>

namespace assay::ir {

// Reports a fault as a verifier does.
mlir::LogicalResult verifyPreconditions(mlir::Operation* op);

// Whether the op's verifier asks the ops inside it what only sound ones can answer.
bool needsSoundRegions(mlir::Operation* op);

}  // namespace assay::ir
