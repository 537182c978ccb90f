// Calls and returns.
#include "interpreter/exec/registry.h"
#include "interpreter/ops/runner/utilities.h"

namespace assay {
namespace {

struct FunctionValue : Object {
  FunctionValue(Routine routine, std::string symbol) : routine(std::move(routine)), symbol(std::move(symbol)) {}
  std::string describe() const override { return "function @" + symbol; }

  Routine routine;
  std::string symbol;
};

ir::Function namedCallee(ir::Op call) {
  const ir::Op callee = call.lookup(call.attribute("callee"));
  return callee ? ir::Function(callee) : ir::Function();
}

OpFacts byCallee(ir::Op call) { return runner::factsOfCall(namedCallee(call)); }

Kernel call(OpView& op) {
  op.ignore({"arg_attrs", "res_attrs", "no_inline"});
  const Routine callee = op.function("callee");
  callee.verifySignature("the callee", op.operandCount(), op.resultCount());
  if (Kernel utility = runner::bindCall(op, namedCallee(op.op()))) return utility;
  return [callee](Context& context, Tensors arguments) { return callee(context, std::move(arguments)); };
}

Kernel callIndirect(OpView& op) {
  op.ignore({"arg_attrs", "res_attrs"});
  return [](Context& context, const Tensor& callee, Tensors arguments) {
    return callee.object<FunctionValue>("a function").routine(context, std::move(arguments));
  };
}

Kernel constant(OpView& op) {
  const auto function = std::make_shared<FunctionValue>(op.function("value"), op.attr<std::string>("value"));
  return [value = Tensor::holding(dtype::object, function)] { return value; };
}

}  // namespace

void addFunc(Registry& ops) {
  constexpr OpTraits kCall{.references = ~uint64_t{0}};
  ops.add("func.call", call, kCall, calls("callee") | refinedBy(byCallee));
  ops.add("func.call_indirect", callIndirect, kCall, Flow::forwarding | Fact::call);
  ops.add("func.constant", constant, Fact::constant);
  ops.addTerminator("func.return");
}

}  // namespace assay
