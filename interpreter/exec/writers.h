// Which resources an op might write, on any path through its regions and the functions that it names.
#pragma once

#include "interpreter/exec/registry.h"

namespace assay {

// `handle` is an operand of the op, or a value from outside that its regions use.
bool mayWrite(const Registry& registry, ir::Op op, ir::Value handle);

// Whether an op within it has Fact::writes.
bool holdsWriter(const Registry& registry, ir::Op op);

// The ops within it that give, from no operands, the handle of a resource that it might write.
std::vector<ir::Op> namersOfWritten(const Registry& registry, ir::Op op);

// The ops run by `op` that write a global, which they name by a symbol.
std::vector<ir::Op> writersOfGlobals(const Registry& registry, ir::Op op);

}  // namespace assay
