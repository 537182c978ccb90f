// The cast that an unfinished conversion between dialects leaves behind.
#include "interpreter/exec/registry.h"

namespace assay {
namespace {

// It has no meaning of its own, so it runs only where the operands can be the results.
Kernel unrealizedCast(OpView& op) {
  if (op.operandCount() != op.resultCount()) {
    unsupported("a cast of ", counted(op.operandCount(), "value"), " to ", op.resultCount(), " has no defined meaning");
  }
  for (size_t i = 0; i < op.operandCount(); ++i) {
    const Type& from = op.operandType(i);
    const Type& to = op.resultType(i);
    if (from.form != to.form || from.element != to.element || !compatible(from.shape, to.shape)) {
      unsupported("a cast from ", from, " to ", to, " has no defined meaning");
    }
  }
  return [](Tensors values) { return values; };
}

}  // namespace

void addUpstreamCasts(Registry& ops) {
  ops.add("builtin.unrealized_conversion_cast", unrealizedCast, Flow::forwarding);
}

}  // namespace assay
