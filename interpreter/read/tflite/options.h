// The names of TFLite's ops, and their options as attributes and regions.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "interpreter/read/tflite/file.h"

namespace assay::ir::tflite {

// One for each subgraph.
using Functions = std::vector<mlir::func::FuncOp>;

// Adds what options.fbs says of them. An option that it lacks becomes an attribute that no op knows, so that the op is
// unsupported.
void addOptions(File& file, schema::Builtin code, const schema::Operator& stored, const Functions& functions,
                mlir::OperationState& op);

// Makes `op` the tf op that a Flex op stands for. False, with `op` unchanged, if it has an attribute that we cannot
// hold.
bool becomeFlexOp(std::string_view options, mlir::OperationState& op);

}  // namespace assay::ir::tflite
