// The body of the function that a subgraph of a TFLite model becomes.
#pragma once

#include "interpreter/read/tflite/options.h"

namespace assay::ir::tflite {

// Known before any body is built, since a subgraph may call a later one.
mlir::FunctionType subgraphType(File& file, const schema::Subgraph& graph, mlir::MLIRContext* context);

void buildBody(File& file, const schema::Subgraph& graph, mlir::func::FuncOp function, const Functions& functions);

}  // namespace assay::ir::tflite
