// MLIR's element types and dense constants from ours. Only files that include MLIR anyway include this.
#pragma once

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>

#include "interpreter/value/tensor.h"

namespace assay::ir {

mlir::Type buildType(ElementType element, mlir::MLIRContext* context);

// Unsupported unless the elements are numbers or strings. Quantized ones give their storage.
mlir::DenseElementsAttr buildElements(const Tensor& tensor, mlir::MLIRContext* context);

}  // namespace assay::ir
