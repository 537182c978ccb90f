// custom_call, with the table of the targets that we know.
#include <algorithm>

#include "interpreter/exec/program.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/check/expect.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/targets.h"

namespace assay {
namespace hlo {
namespace {

void verifyLayouts(const ir::Attribute& attribute, std::vector<const Type*> types) {
  const auto layouts = attribute.as<std::vector<ir::Attribute>>();
  verify(layouts.size() == types.size(), attribute.name(), " has ", layouts.size(), " entries for ",
         counted(types.size(), "value"));
  for (size_t i = 0; i < types.size(); ++i) {
    verify(types[i]->element != dtype::tuple, "a tuple cannot have a layout");
    if (types[i]->shape) math::requirePermutation(layouts[i].as<Ints>(), std::ssize(*types[i]->shape));
  }
}

Type memberAt(Type type, std::span<const int64_t> path) {
  for (const int64_t index : path) {
    verifyAxis(index, std::ssize(type.members), "an index into an aliased tuple");
    type = Type(type.members[index]);
  }
  return type;
}

void verifyAlias(const OpView& op, const ir::Attribute& alias) {
  const Type operand = memberAt(op.operandType(alias.field<int64_t>("operand_index", 0)),
                                alias.field<Ints>("operand_tuple_indices", {}));
  const auto path = alias.field<Ints>("output_tuple_indices", {});
  const bool several = op.resultCount() > 1;
  verify(!several || !path.empty(), "an alias must name one of the results");
  const Type result = memberAt(op.resultType(several ? path[0] : 0), std::span(path).subspan(several ? 1 : 0));
  verify(compatibleTypes(operand, result), "a result of type ", result, " cannot alias an operand of type ", operand);
}

// The attributes that tell a compiler how to call the target.
void verifyCallingConvention(OpView& op) {
  op.ignore({"has_side_effect", "custom_call_schedule", "result_tilings"});
  const ir::Attribute operandLayouts = op.find("operand_layouts");
  const ir::Attribute resultLayouts = op.find("result_layouts");
  verify(!operandLayouts == !resultLayouts, "operand_layouts and result_layouts must be given together");
  if (operandLayouts) {
    verifyLayouts(operandLayouts, operandTypes(op));
    const bool packed = op.resultCount() == 1 && op.resultType().element == dtype::tuple;
    verifyLayouts(resultLayouts, packed ? memberTypes(op.resultType()) : resultTypes(op));
  }
  for (const ir::Attribute& alias : op.attr<std::vector<ir::Attribute>>("output_operand_aliases", {}))
    verifyAlias(op, alias);
  constexpr int64_t kTypedFfi = 4;
  const bool typed = op.attr("api_version", 1) == kTypedFfi;
  const ir::Attribute config = op.find("backend_config");
  verify(!config || typed == (config.kind() == ir::Attribute::Kind::dictionary),
         "backend_config must be a dictionary under api_version 4, and a string under any other");
}

// Each {N} in the message stands for the operand N places after the condition.
Kernel shapeAssertion(OpView& op) {
  return [message = op.attr("error_message", "a shape assertion failed")](bool holds, const Tensors& inputs) {
    if (holds) return;
    std::string text = message;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::string slot = concat("{", i, "}");
      for (size_t at = text.find(slot); at != std::string::npos; at = text.find(slot, at)) {
        text.replace(at, slot.size(), concat(scalarInteger(inputs[i])));
      }
    }
    fail(text);
  };
}

// The operands before those that give a compiler the shapes of the results, which follow from the others anyway.
std::vector<const Type*> properOperands(OpView& op) {
  const size_t shapes = op.attr<Ints>("indices_of_shape_operands", {}).size();
  verify(shapes <= op.operandCount(), "indices_of_shape_operands names more operands than there are");
  std::vector<const Type*> types = operandTypes(op);
  types.resize(types.size() - shapes);
  return types;
}

Kernel onProperOperands(OpView& op, Kernel kernel) {
  const size_t kept = properOperands(op).size();
  if (kept == op.operandCount()) return kernel;
  kernel.verifyOperandCount(kept);
  return Kernel::raw({op.operandCount(), op.operandCount()}, [=, kernel = std::move(kernel)](const Call& call) {
    kernel.invoke({call.context, call.slots, call.operands.first(kept), call.results});
  });
}

// An annotation for a compiler.
Kernel annotation(OpView& op) {
  verifyTypes(resultTypes(op), properOperands(op), "the results");
  return onProperOperands(op, [](Tensors operands) { return operands; });
}

// What jax.debug.print and jax.debug.callback become. The Python function is not in the program, so only one that gives
// nothing can be passed over.
Kernel pythonCallback(OpView& op) {
  for (const Type* type : resultTypes(op)) {
    if (type->element != dtype::token) unsupported("a call back to Python that has results cannot be run");
  }
  return [count = op.resultCount()](const Tensors& /*shown*/) { return Tensors(count, Tensor(dtype::token)); };
}

// A check gives nothing, or true.
template <auto Expect>
Kernel checking(OpView& op) {
  return [count = op.resultCount()](Context& context, const Tensor& got, const Tensor& want) {
    Expect(context, got, want);
    return Tensors(count, Tensor::scalar(true));
  };
}

// The tolerances are those of StableHLO's interpreter.
void expectClose(const Context& context, const Tensor& got, const Tensor& want) {
  check::expectClose(context, got, want, 0, 3);
}
void expectAlmostEqual(const Context& context, const Tensor& got, const Tensor& want) {
  check::expectAlmostEqual(context, got, want, 1e-3);
}
void expectSame(const Context& context, const Tensor& got, const Tensor& want) {
  check::expectAlmostEqual(context, got, want, 1e-4);
}

struct Target {
  std::string_view name;
  Kernel (*bind)(OpView&);
  OpFacts facts;
};

const Target* findTarget(std::string_view name) {
  static const std::array<Target, 21> kTargets{{
      {"ApproxTopK", approximateTopK, Fact::ordering | Fact::appliesToElements},
      {"LayoutConstraint", annotation, Flow::forwarding},
      {"Sharding", annotation, Flow::forwarding},
      {"annotate_device_placement", annotation, Flow::forwarding},
      {"check.eq", checking<expectSame>, Fact::check},
      {"check.expect_almost_eq", checking<expectAlmostEqual>, Fact::check},
      {"check.expect_close", checking<expectClose>, Fact::check | Fact::readsBits},
      {"check.expect_eq", checking<check::expectEqual>, Fact::check},
      {"mhlo.mulhi", [](OpView& op) { return bindAs(op, "mhlo.mulhi"); }, Flow::elementwise},
      {"mhlo.tan", [](OpView& op) { return bindAs(op, "mhlo.tan"); }, Flow::elementwise | Accuracy::element},
      {"mhlo.topk", topKTarget, alongLast(1) | Fact::ordering},
      {"shape_assertion", shapeAssertion, Fact::effects},
      {"stablehlo.dynamic_approx_top_k", dynamicApproximateTopK, Fact::ordering | Fact::appliesToElements},
      {"stablehlo.dynamic_reduce_window", dynamicReduceWindow, Fact::orderFree | Fact::appliesToElements},
      {"stablehlo.dynamic_rng_bit_generator", dynamicRngBitGenerator, Fact::random},
      {"stablehlo.dynamic_top_k", dynamicTopK, alongLast(1) | Fact::ordering},
      {"xla.sdy.FuncResultSharding", annotation, Flow::forwarding},
      {"xla_ffi_partitioned_python_cpu_callback", pythonCallback, Fact::effects},
      {"xla_ffi_partitioned_python_gpu_callback", pythonCallback, Fact::effects},
      {"xla_ffi_python_cpu_callback", pythonCallback, Fact::effects},
      {"xla_ffi_python_gpu_callback", pythonCallback, Fact::effects},
  }};
  const auto* target = std::ranges::find(kTargets, name, &Target::name);
  return target == kTargets.end() ? nullptr : target;
}

bool isChloFunction(std::string_view name) {
  return std::ranges::any_of(kSharedWithChlo,
                             [&](std::string_view function) { return name == concat("mhlo.", function); });
}

// Any target but those in the table may have been compiled for one element type, as LAPACK's routines are.
OpFacts factsOfTarget(ir::Op op) {
  const auto name = op.attribute("call_target_name").as<std::string>();
  if (const Target* target = findTarget(name)) return target->facts;
  if (isChloFunction(name)) return Flow::elementwise | Accuracy::element;
  return Fact::readsBits |
         (isLapackRoutine(name) || isAcceleratorRoutine(name) ? OpFacts(Accuracy::matrix) : OpFacts(Fact::effects));
}

Kernel customCall(OpView& op) {
  raisingAs(ErrorKind::invalid, [&] { verifyCallingConvention(op); });
  op.ignore({"called_computations", "indices_of_shape_operands"});
  const auto name = op.attr<std::string>("call_target_name");
  if (const Target* target = findTarget(name)) return target->bind(op);
  if (isChloFunction(name)) return bindAs(op, name);
  if (isLapackRoutine(name)) return onProperOperands(op, lapackRoutine(op, name));
  if (isAcceleratorRoutine(name)) return onProperOperands(op, acceleratorRoutine(op, name));
  unsupported("the custom call target ", quoted(name), " is not supported");
}

}  // namespace

Kernel bindAs(OpView& op, std::string_view name) {
  const OpRow* row = op.program().registry().find(name);
  if (row == nullptr) unsupported(name, " is not supported");
  verify(op.operandType(0).element.is(row->traits.types), "does not take elements of type ", op.operandType(0).element);
  return row->bind(op);
}

ir::Attribute backendOption(OpView& op, std::string_view name) {
  ir::Attribute config = op.find("mhlo.backend_config");
  if (!config) config = op.find("backend_config");
  const bool hasEntries = config && config.kind() == ir::Attribute::Kind::dictionary;
  return hasEntries ? config.field(name) : ir::Attribute(nullptr, name);
}

Routine calledComputation(OpView& op) {
  const auto called = op.attr<std::vector<ir::Attribute>>("called_computations");
  verify(called.size() == 1, "called_computations must name one function, got ", called.size());
  return op.function(called[0]);
}

}  // namespace hlo

void addHloCustomCall(Registry& ops) {
  using namespace hlo;
  add(ops, "custom_call", customCall, refinedBy(factsOfTarget));
}

}  // namespace assay
