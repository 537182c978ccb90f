// Asynchronous ops. The work is done at the start, and the future holds its results.
#include <algorithm>

#include "interpreter/ir/terms.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"

namespace assay {
namespace {

using namespace hlo;
using Types = std::vector<const Type*>;

struct Future : Object {
  explicit Future(Tensors results) : results(std::move(results)) {}
  std::string describe() const override { return "future of " + counted(results.size(), "value"); }

  Tensors results;
};

Types pointersTo(std::span<const Type> types) {
  Types pointers;
  for (const Type& type : types) pointers.push_back(&type);
  return pointers;
}

Types futureTypes(const Type& type) {
  verify(ir::nameOf(type) == "!stablehlo.future", "needs a !stablehlo.future, got ", type);
  return pointersTo(type.members);
}

// A bundle holds the operands, the results and then anything. Each of the two is a tuple unless it is one value.
Types bundledTypes(const Type& bundle, size_t part, size_t count) {
  verify(ir::nameOf(bundle) == "!mhlo.async_bundle" && bundle.members.size() >= 2,
         "needs a !mhlo.async_bundle of operands and results, got ", bundle);
  const Type& type = bundle.members[part];
  return count != 1 && type.element == dtype::tuple ? pointersTo(type.members) : Types{&type};
}

Kernel starting(const Routine& work) {
  return [work](Context& context, Tensors operands) {
    return Tensor::holding(dtype::object, std::make_shared<Future>(work(context, std::move(operands))));
  };
}

Tensors finish(const Tensor& future) { return future.object<Future>("a future").results; }

Kernel startRegion(OpView& op) {
  static constexpr std::array kWrapped{
      "all_gather",        "all_reduce",    "all_to_all",           "collective_broadcast", "collective_permute",
      "collective_reduce", "dynamic_slice", "dynamic_update_slice", "reduce_scatter",       "slice"};
  verify(op.regionCount() == 1, "takes one region");
  const Routine body = op.region(0);
  const std::vector<ir::Op> ops = body.entryBlock().ops();
  const auto isWrapped = [&](const char* name) { return ops[0].name() == concat("stablehlo.", name); };
  verify(ops.size() == 2 && std::ranges::any_of(kWrapped, isWrapped),
         "the region must hold one collective or slicing op, and a return");
  verifyTypes(body.argumentTypes(), operandTypes(op), "the region's arguments");
  verifyTypes(body.resultTypes(), futureTypes(op.resultType()), "the region's results");
  return starting(body);
}

Kernel finishRegion(OpView& op) {
  verifyTypes(resultTypes(op), futureTypes(op.operandType(0)), "the results");
  return finish;
}

Kernel startCall(OpView& op) {
  const Routine callee = op.function("called_computation");
  const auto thread = op.attr<std::string>("execution_thread");
  const ir::Attribute calleeThread = op.op().lookup(op.find("called_computation")).attribute("execution_thread");
  verify(calleeThread && calleeThread.as<std::string>() == thread, "the callee must have the execution_thread ",
         quoted(thread));
  const Types results = callee.resultTypes();
  verifyTypes(operandTypes(op), callee.argumentTypes(), "the operands");
  verifyTypes(bundledTypes(op.resultType(), 0, op.operandCount()), callee.argumentTypes(), "the bundle's operands");
  verifyTypes(bundledTypes(op.resultType(), 1, results.size()), results, "the bundle's results");
  return starting(callee);
}

Kernel updateCall(OpView& op) {
  op.ignore({"called_computation", "execution_thread"});
  verifyTypes(bundledTypes(op.resultType(), 1, 1), bundledTypes(op.operandType(0), 1, 1), "the bundle's results");
  return [](const Tensor& bundle) { return bundle; };
}

Kernel finishCall(OpView& op) {
  op.ignore({"called_computation", "execution_thread"});
  verifyTypes(resultTypes(op), bundledTypes(op.operandType(0), 1, op.resultCount()), "the results");
  return finish;
}

}  // namespace

void addHloAsync(Registry& ops) {
  ops.add("mhlo.async_done", finishCall);
  ops.add("mhlo.async_start", startCall, Flow::forwarding);
  ops.add("mhlo.async_update", updateCall);
  ops.add("stablehlo.async_done", finishRegion);
  ops.add("stablehlo.async_start", startRegion, Flow::forwarding);
}

}  // namespace assay
