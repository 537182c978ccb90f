// Control flow, composites, tuples and tokens.
#include <algorithm>

#include <re2/re2.h>

#include "interpreter/exec/steering.h"
#include "interpreter/exec/word_loops.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace hlo {
namespace {

void verifyScalar(const Type& type, ElementType element, std::string_view what) {
  verify(type.form == Type::Form::tensor && type.element == element && compatible(type.shape, Shape()), what,
         " must be a ", TensorType{element, {}}, ", got ", type);
}

std::vector<Routine> branchesOf(OpView& op) {
  std::vector<Routine> branches;
  for (size_t i = 0; i < op.regionCount(); ++i) {
    branches.push_back(op.region(i));
    branches[i].verifySignature("a branch", 0, op.resultCount());
    verifyTypes(branches[i].resultTypes(), resultTypes(op), "a branch's results");
  }
  return branches;
}

Kernel ifOp(OpView& op) {
  verifyScalar(op.operandType(0), dtype::i1, "the predicate");
  verify(op.regionCount() == 2, "needs two branches, got ", op.regionCount());
  return [branches = branchesOf(op)](Context& context, const Tensor& predicate) {
    steerBy(context, predicate);
    return branches[scalarBoolean(predicate) ? 0 : 1](context, {});
  };
}

// An index that is out of range takes the last branch.
Kernel caseOp(OpView& op) {
  verifyScalar(op.operandType(0), dtype::i32, "the index");
  verify(op.regionCount() > 0, "needs at least one branch");
  return [branches = branchesOf(op)](Context& context, const Tensor& index) {
    steerBy(context, index);
    const size_t taken = std::min(static_cast<size_t>(scalarInteger(index)), branches.size() - 1);
    return branches[taken](context, {});
  };
}

Kernel whileOp(OpView& op) {
  const Routine condition = op.region(0);
  const Routine body = op.region(1);
  condition.verifySignature("the condition", op.operandCount(), 1);
  verifyScalar(*condition.resultTypes()[0], dtype::i1, "the condition's result");
  verifyTypes(condition.argumentTypes(), operandTypes(op), "the condition's arguments");
  verifyTypes(body.argumentTypes(), operandTypes(op), "the body's arguments");
  verifyTypes(body.resultTypes(), operandTypes(op), "the body's results");
  verifyTypes(resultTypes(op), operandTypes(op), "the results");
  return [=](Context& context, Tensors state) {
    Tensors verdict;
    for (int64_t trips = 1;; ++trips) {
      verdict = state;
      condition.transform(context, verdict);
      steerBy(context, verdict[0]);
      if (!scalarBoolean(verdict[0])) return state;
      body.transform(context, state);
      continueWhile(context, trips, condition, body, state);
    }
  };
}

// Its meaning is its decomposition; any regions are for those who know the name.
Kernel composite(OpView& op) {
  op.ignore({"composite_attributes", "version"});
  const auto name = op.attr<std::string>("name");
  static const RE2 kNamespaced(R"([a-zA-Z]\w*(\.[\w$]+)+)");
  verify(RE2::FullMatch(name, kNamespaced), "the name ", quoted(name), " must have a namespace, as in \"space.op\"");
  const Routine decomposition = op.function("decomposition");
  verifyTypes(decomposition.argumentTypes(), operandTypes(op), "the decomposition's arguments");
  verifyTypes(decomposition.resultTypes(), resultTypes(op), "the decomposition's results");
  if (op.regionCount() > 0) op.region(0);
  return [=](Context& context, Tensors operands) { return decomposition(context, std::move(operands)); };
}

Kernel optimizationBarrier(OpView& op) {
  verifyTypes(resultTypes(op), operandTypes(op), "the results");
  return constrained(op, [](const TensorTypes& in) { return in; }, [](Tensors operands) { return operands; });
}

// Hands on its first operand.
template <size_t OperandCount>
Kernel identity(OpView& op) {
  op.ignore({"cross_program_prefetch_index", "kind", "entry_metadata", "exit_metadata"});
  verify(op.operandCount() == OperandCount, "takes ", counted(OperandCount, "operand"), ", got ", op.operandCount());
  verifyTypes(resultTypes(op), std::array{&op.operandType(0)}, "the results");
  return [](Tensor x, const Tensor* /*token*/) { return x; };
}

Kernel afterAll(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    for (const TensorType& type : in) verify(type.element == dtype::token, "takes only tokens, got ", type);
    return TensorTypes{{dtype::token, {}}};
  };
  return constrained(op, rule, [](const Tensors& /*tokens*/) { return Tensor(dtype::token); });
}

Kernel tuple(OpView& op) {
  verifyTypes(memberTypes(op.resultType()), operandTypes(op), "the tuple's members");
  return makeTuple;
}

Kernel getTupleElement(OpView& op) {
  const auto index = op.attr<int64_t>("index");
  const std::vector<const Type*> members = memberTypes(op.operandType(0));
  verifyAxis(index, std::ssize(members), "the index");
  verifyTypes(resultTypes(op), std::array{members[index]}, "the results");
  return [=](const Tensor& tuple) {
    const Tensors& values = tuple.object<Tuple>("a tuple").members;
    require(index < std::ssize(values), "the tuple has no member ", index);
    Tensor member = values[index];
    addMark(member, tuple.worstMark());
    return member;
  };
}

// What XLA's importers note about layout and origin.
bool isIrrelevant(const ir::Attribute& attribute) {
  const std::string_view name = attribute.name();
  return name == "xla_shape" || name == "result_layout" || name == "device" || name == "name";
}

}  // namespace

}  // namespace hlo

void addHloControl(Registry& ops) {
  using namespace hlo;
  add(ops, "if", ifOp, Flow::forwarding | Fact::branch);
  add(ops, "case", caseOp, Flow::forwarding | Fact::branch);
  add(ops, "while", whileOp, Flow::forwarding | Fact::loop);
  add(ops, "composite", composite, calls("decomposition"));
  add(ops, "optimization_barrier", optimizationBarrier, Flow::forwarding);
  add(ops, "tuple", tuple, Flow::forwarding);
  add(ops, "get_tuple_element", getTupleElement, Flow::forwarding);
  add(ops, "after_all", afterAll);
  add(ops, "create_token", afterAll);
  ops.add("mhlo.add_dependency", identity<2>, Flow::forwarding);
  ops.add("mhlo.copy", identity<1>, Flow::forwarding);
  ops.add("mhlo.domain", identity<1>, Flow::forwarding);
  for (const char* dialect : {"stablehlo", "mhlo"}) {
    ops.addTerminator(concat(dialect, ".return"));
    ops.ignoreAttributes(dialect, isIrrelevant);
  }
}

}  // namespace assay
