// How whole modules are printed. Only files that include MLIR anyway include this.
#pragma once

#include <mlir/IR/OperationSupport.h>

namespace assay::ir {

// Generic form that every release of MLIR reads.
mlir::OpPrintingFlags printingFlags(mlir::Operation* root);

}  // namespace assay::ir
