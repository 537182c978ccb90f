// What MLIR's own definition of an op says that it does to memory.
#pragma once

#include "interpreter/ir/op.h"

namespace assay::ir {

// `memref` is one of its operands. True where the definition says nothing.
bool mayWriteTo(Op op, Value memref);

// The nearest op around it whose end frees what it allocates on the stack.
Op allocationScopeOf(Op op);

// The number of a memref's memory space; 0 where it has none.
int64_t memorySpaceOf(Value memref);

}  // namespace assay::ir
