// Branches and loops.
#include "interpreter/exec/registry.h"
#include "interpreter/exec/steering.h"

namespace assay {
namespace {

bool holds(Context& context, const Tensor& condition) {
  require(condition.size() == 1, "the condition must have one element, got ", condition);
  steerBy(context, condition);
  return elementAt<bool>(condition, 0);
}

// A region takes the inputs as its arguments, or has none and uses the values around it.
Kernel conditional(OpView& op) {
  return [regions = std::array{op.region(1), op.region(0)}](Context& context, const Tensor& condition, Tensors inputs) {
    const Routine& taken = regions[holds(context, condition) ? 1 : 0];
    return taken(context, taken.argumentTypes().empty() ? Tensors() : std::move(inputs));
  };
}

Kernel whileLoop(OpView& op) {
  const Routine condition = op.region(0);
  const Routine body = op.region(1);
  condition.verifySignature("the condition", op.operandCount(), 1);
  body.verifySignature("the body", op.operandCount(), op.operandCount());
  return [condition, body](Context& context, Tensors state) {
    while (holds(context, condition(context, state)[0])) body.transform(context, state);
    return state;
  };
}

}  // namespace

void addTosaControlFlow(Registry& ops) {
  ops.add("tosa.cond_if", conditional, Flow::forwarding | Fact::branch);
  ops.add("tosa.while_loop", whileLoop, Flow::forwarding | Fact::loop);
  ops.addTerminator("tosa.yield");
}

}  // namespace assay
