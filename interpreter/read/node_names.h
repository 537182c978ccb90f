// TensorFlow keeps a node's name in its op's location, which the readers replace.
#pragma once

#include <mlir/IR/Operation.h>

namespace assay::ir {

// An op with `use_node_name_sharing` and no shared name takes its node's name as one, as TensorFlow's importer has it.
void shareByNodeName(mlir::Operation* op);

}  // namespace assay::ir
