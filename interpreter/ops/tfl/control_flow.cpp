// Ops that run regions and functions.
#include <set>

#include "interpreter/exec/registry.h"
#include "interpreter/exec/steering.h"

namespace assay::tfl {
namespace {

bool isTrue(const Tensor& condition) {
  verify(condition.type() == dtype::i1, "the condition must be boolean, got ", condition);
  require(condition.size() == 1, "the condition must have one element, got ", condition);
  return condition.elements<bool>()[0];
}

// An op without results may leave its second region empty.
Kernel conditional(OpView& op) {
  std::array<Routine, 2> branches;
  verify(op.regionCount() == 2, "needs two regions");
  for (size_t index = 0; index < 2; ++index) {
    if (index == 1 && op.resultCount() == 0 && op.op().regions()[1].blocks().empty()) break;
    branches[index] = op.region(index);
    branches[index].verifySignature("a branch", 0, op.resultCount());
  }
  return [branches](Context& context, const Tensor& condition) {
    const Routine& taken = branches[isTrue(condition) ? 0 : 1];
    steerBy(context, condition);
    return taken ? taken(context, {}) : Tensors();
  };
}

Kernel loop(OpView& op) {
  op.ignore({"is_stateless"});
  const Routine condition = op.region(0);
  const Routine body = op.region(1);
  condition.verifySignature("the loop condition", op.operandCount(), 1);
  body.verifySignature("the loop body", op.operandCount(), op.operandCount());
  return [condition, body](Context& context, Tensors state) {
    for (;; state = body(context, std::move(state))) {
      const Tensor again = condition(context, state)[0];
      steerBy(context, again);
      if (!isTrue(again)) return state;
    }
  };
}

// Ops run in the order of the text, which already honours every control edge.
Kernel controlNode(OpView& op) {
  const Routine body = op.region(0);
  verify(op.resultCount() > 0, "needs a control result");
  body.verifySignature("the region", 0, op.resultCount() - 1);
  return [body](Context& context, const Tensors& /*controls*/) {
    Tensors results = body(context, {});
    results.emplace_back(dtype::token);
    return results;
  };
}

// The op's attributes are copies of those of the tf op that it wraps.
Kernel customTf(OpView& op) {
  for (const ir::Attribute& attribute : op.unreadAttributes()) op.ignore({attribute.name()});
  const Routine body = op.region(0);
  body.verifySignature("the region", op.operandCount(), op.resultCount());
  return [body](Context& context, Tensors operands) { return body(context, std::move(operands)); };
}

struct Initializers {
  std::set<std::string> called;
};

Kernel callOnce(OpView& op) {
  const Routine initializer = op.function("session_init_function");
  initializer.verifySignature("the initializer", 0, 0);
  return [initializer, name = op.attr<std::string>("session_init_function")](Context& context) {
    if (context.state<Initializers>().called.insert(name).second) initializer(context, {});
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflControlFlow(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.call_once", callOnce, Fact::effects);
  ops.add("tfl.control_node", controlNode, Flow::forwarding | Fact::wrapper);
  ops.add("tfl.custom_tf", customTf, Flow::forwarding | Fact::wrapper);
  ops.add("tfl.if", conditional, Flow::forwarding | Fact::branch);
  ops.add("tfl.while", loop, Flow::forwarding | Fact::loop);
  ops.addTerminator("tfl.yield");
}

}  // namespace assay
