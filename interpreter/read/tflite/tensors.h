// The types of a TFLite model's tensors, and the ops that hold its constants and variables.
#pragma once

#include <mlir/IR/Builders.h>

#include "interpreter/read/tflite/file.h"

namespace assay::ir::tflite {

mlir::Type storageType(schema::Element element, mlir::MLIRContext* context);

// Of a tensor that an op or the caller gives.
mlir::TensorType tensorType(File& file, const schema::Tensor& tensor, mlir::MLIRContext* context);

// The same rank and sizes that the file has, with none left open.
mlir::RankedTensorType constantType(File& file, const schema::Tensor& tensor, mlir::MLIRContext* context);

// Of a tensor that nothing gives: a constant, dense or sparse, or a variable.
mlir::Value buildConstant(File& file, const schema::Tensor& tensor, mlir::OpBuilder& builder, mlir::Location location);

// An op of a dialect that MLIR does not know has its attributes as properties, as TensorFlow prints them.
mlir::Operation* buildOp(mlir::OpBuilder& builder, mlir::OperationState& op);

}  // namespace assay::ir::tflite
