// The bytecode of the dialects that JAX writes: vhlo, which portable artifacts are in, StableHLO, CHLO and Shardy.
// Only files that include MLIR anyway include this.
#pragma once

#include <mlir/IR/Block.h>

namespace assay::ir {

// Teaches the context their attributes and types. Those of vhlo are read as StableHLO's and MLIR's own.
void addEncodings(mlir::MLIRContext& context);

// Teaches it an op's properties, if we know them.
bool addProperties(llvm::StringRef op, mlir::MLIRContext& context);

// Replaces each op of vhlo by the one that it is a version of.
void removeVersions(mlir::Block& block);

}  // namespace assay::ir
