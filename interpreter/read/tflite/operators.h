// One operator of a TFLite model as an op, with what the dialect spells otherwise than the file.
#pragma once

#include <functional>

#include "interpreter/read/tflite/options.h"

namespace assay::ir::tflite {

// By their numbers in the subgraph. The value of -1 is an absent operand.
struct OperatorTensors {
  std::function<mlir::Value(int32_t)> value;
  std::function<mlir::TensorType(int32_t)> type;
};

mlir::Operation* buildOperator(File& file, const schema::Operator& stored, const OperatorTensors& tensors,
                               const Functions& functions, mlir::OpBuilder& builder, mlir::Location location);

}  // namespace assay::ir::tflite
