// Calls, branches and loops, in functional and in region form.
#include <algorithm>

#include "interpreter/exec/code.h"
#include "interpreter/exec/steering.h"
#include "interpreter/exec/word_loops.h"
#include "interpreter/ops/tf/control/calling.h"
#include "interpreter/ops/tf/control/forwarding.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

// A scalar is true when it is nonzero or a non-empty string; any other tensor, when it has elements.
bool isTrue(const Tensor& predicate) {
  if (predicate.rank() > 0) return predicate.size() > 0;
  if (predicate.type() == dtype::string) return !scalarString(predicate).empty();
  require(predicate.type().is(kBoolean | kInteger | kReal), predicate, " is neither true nor false");
  return elementAt<bool>(tf::flushDenormals(predicate), 0);
}

// The shapes that an `output_shapes` attribute promises, if it lists any.
class OutputShapes {
 public:
  explicit OutputShapes(OpView& op) : op_(op.op()) {
    for (const ir::Attribute& shape : op.attr("output_shapes", std::vector<ir::Attribute>())) {
      shapes_.push_back(shape.as<PartialShape>());
    }
    verify(shapes_.empty() || shapes_.size() == op.resultCount(), "output_shapes must have one entry for each result");
  }

  Tensors checked(const Context& context, Tensors results) const {
    for (size_t i = 0; i < shapes_.size() && i < results.size(); ++i) {
      // For a handle the entry may describe what it points to.
      if (results[i].type().storage() == Storage::handle || compatible(results[i].shape(), shapes_[i])) continue;
      contradict(context, op_, concat("result ", i),
                 concat(results[i], ", but output_shapes declares ", shapeText(shapes_[i])));
    }
    return results;
  }

 private:
  ir::Op op_;
  std::vector<PartialShape> shapes_;
};

Kernel call(OpView& op) {
  op.ignore({"config", "config_proto", "executor_type", "arg_attrs", "res_attrs"});
  return tf::calling(op, op.function("f"), "the callee");
}

// `choose` gives the branch for the first operand. The others are the branch's arguments.
Kernel branching(OpView& op, std::vector<Routine> branches, size_t (*choose)(const Tensor&, size_t branches)) {
  op.ignore({"is_stateless"});
  op.operandType(0);
  verify(!branches.empty(), "has no branches");
  for (const Routine& branch : branches) branch.verifySignature("each branch", op.operandCount() - 1, op.resultCount());
  passOwnershipInward(op.step());
  return [branches = std::move(branches), choose, shapes = OutputShapes(op)](Context& context, const Tensor& selector,
                                                                             Tensors arguments) {
    steerBy(context, selector);
    Tensors results = branches[choose(selector, branches.size())](context, std::move(arguments));
    return shapes.checked(context, std::move(results));
  };
}

size_t byPredicate(const Tensor& predicate, size_t /*branches*/) { return isTrue(predicate) ? 0 : 1; }

size_t byIndex(const Tensor& index, size_t branches) { return branchFor(scalarInteger(index), branches); }

Kernel ifOp(OpView& op) { return branching(op, {op.function("then_branch"), op.function("else_branch")}, byPredicate); }

Kernel ifRegion(OpView& op) { return branching(op, {op.region(0), op.region(1)}, byPredicate); }

Kernel caseOp(OpView& op) {
  std::vector<Routine> branches;
  for (const ir::Attribute& symbol : op.attr<std::vector<ir::Attribute>>("branches"))
    branches.push_back(op.function(symbol));
  return branching(op, std::move(branches), byIndex);
}

Kernel caseRegion(OpView& op) {
  std::vector<Routine> branches(op.regionCount());
  for (size_t i = 0; i < branches.size(); ++i) branches[i] = op.region(i);
  return branching(op, std::move(branches), byIndex);
}

// A condition may hand the state on after its predicate.
Kernel loop(OpView& op, const Routine& condition, const Routine& body) {
  op.ignore({"is_stateless", "parallel_iterations", "shape_invariant"});
  const size_t count = op.operandCount();
  const bool handsOn = count > 0 && condition.resultTypes().size() == count + 1;
  condition.verifySignature("the condition", count, handsOn ? count + 1 : 1);
  body.verifySignature("the body", count, count);
  return [condition, body, handsOn, shapes = OutputShapes(op)](Context& context, Tensors state) {
    Tensors verdict;
    for (int64_t trips = 1;; ++trips) {
      verdict = state;
      condition.transform(context, verdict);
      steerBy(context, verdict[0]);
      if (handsOn) std::move(verdict.begin() + 1, verdict.end(), state.begin());
      if (!isTrue(verdict[0])) return shapes.checked(context, std::move(state));
      body.transform(context, state);
      continueWhile(context, trips, condition, body, state);
    }
  };
}

Kernel whileOp(OpView& op) { return loop(op, op.function("cond"), op.function("body")); }

Kernel whileRegion(OpView& op) { return loop(op, op.region(0), op.region(1)); }

// Every op runs on the host, so this is the place of "CPU" in the list, or the list's length.
Kernel deviceIndex(OpView& op) {
  const auto names = op.attr<std::vector<std::string>>("device_names");
  const auto index = static_cast<int32_t>(std::ranges::find(names, "CPU") - names.begin());
  return [index] { return Tensor::scalar(index); };
}

}  // namespace

void addTfControlFlow(Registry& ops) {
  const OpFacts branches = Flow::forwarding | Fact::branch;
  const OpFacts loops = Flow::forwarding | Fact::loop;
  for (const char* name : {"tf.LegacyCall", "tf.PartitionedCall", "tf.StatefulPartitionedCall"})
    ops.add(name, call, calls("f"));
  for (const char* name : {"tf.If", "tf.StatelessIf"}) ops.add(name, ifOp, branches);
  for (const char* name : {"tf.Case", "tf.StatelessCase"}) ops.add(name, caseOp, branches);
  for (const char* name : {"tf.While", "tf.StatelessWhile"}) ops.add(name, whileOp, loops);
  ops.add("tf.CaseRegion", caseRegion, branches);
  ops.add("tf.IfRegion", ifRegion, branches);
  ops.add("tf.WhileRegion", whileRegion, loops);
  ops.add("tf.DeviceIndex", deviceIndex);
  ops.add("tf.ToBool", [](const Tensor& x) { return Tensor::scalar(isTrue(x)); });
  ops.addTerminator("tf.Yield");
}

}  // namespace assay
