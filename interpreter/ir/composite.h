// Ops that a module defines in terms of others: tf.MyOp by a tfr.func named @tf__my_op.
#pragma once

#include "interpreter/ir/op.h"

namespace assay::ir {

// The tfr.func that defines this op, if it has a body and the op is not part of it.
Function definitionOf(Op op);

// "tf.MatMul" for "tf__mat_mul"; empty if the symbol is not the name of a tf op.
std::string opNamedBy(std::string_view symbol);

}  // namespace assay::ir
