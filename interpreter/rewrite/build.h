// MLIR's types and attributes from our values. Only files that include MLIR anyway include this.
#pragma once

#include "interpreter/ir/constants.h"

namespace assay::ir {

// What read/literal.h reads back as this value. A variable gives what it holds.
mlir::Attribute buildLiteral(const Tensor& value, mlir::MLIRContext* context);

// The value of a constant of this type. Unsupported if that is quantized, as no dense attribute is.
mlir::Attribute buildConstant(const Tensor& tensor, mlir::Type type);

// #tf_type.shape<...>
mlir::Attribute buildTensorFlowShape(std::span<const int64_t> shape, mlir::MLIRContext* context);

// Takes every assay.* attribute off the op and off those inside it, and off their arguments and results.
void removeOurAttributes(mlir::Operation* root);

}  // namespace assay::ir
