// TensorFlow's dataflow graphs. An edge that a Switch does not take is dead, an absent value, and so are the results of
// every node with a dead input, control edges included.
#include <algorithm>

#include "interpreter/exec/marking.h"
#include "interpreter/exec/program.h"
#include "interpreter/exec/steering.h"
#include "interpreter/ops/tf/control/forwarding.h"
#include "interpreter/ops/tf_executor/schedule.h"

namespace assay {
namespace {

using graph::Frame;
using graph::NodeKind;

Tensor control() { return Tensor(dtype::token); }

bool isData(const Tensor& value) { return value && value.type() != dtype::token; }

class GraphRun {
 public:
  GraphRun(Context& context, Program& program, const std::vector<Frame>& frames)
      : context_(context), program_(program), frames_(frames), slots_(context.frame) {}

  void runFrame(const Frame& frame) {
    for (const Step* exit : frame.exits) kill(*exit);
    for (const Frame::BackEdge& edge : frame.backEdges) kill(*edge.source);
    do {
      for (const Frame::Item& item : frame.items) runItem(item);
    } while (startNextIteration(frame));
  }

  Tensors fetch(Step& step) {
    if (step.row == nullptr) program_.bind(step);
    Tensors results;
    for (size_t i = 0; i < step.operands.size(); ++i) {
      if (step.operandTypes[i]->element == dtype::token) continue;
      require(static_cast<bool>(slots_[step.operands[i].slot]), "result ", i, " lies on a branch that was not taken");
      results.push_back(Call{context_, slots_, step.operands}.take(i));
    }
    return results;
  }

 private:
  bool isLive(const Step& step, size_t firstOperand = 0) const {
    const auto live = [&](uint32_t slot) { return static_cast<bool>(slots_[slot]); };
    return std::ranges::all_of(std::span(step.operands).subspan(firstOperand), live, &OperandSlot::slot) &&
           std::ranges::all_of(step.captured, live);
  }

  bool fires(const Frame::Item& item) const {
    if (item.kind != NodeKind::merge) return item.kind == NodeKind::trigger || isLive(*item.step);
    return std::ranges::any_of(item.step->operands, [&](OperandSlot operand) { return isData(slots_[operand.slot]); });
  }

  void kill(const Step& step) { std::fill_n(slots_ + step.results.firstSlot, step.results.types.size(), Tensor()); }

  void runItem(const Frame::Item& item) {
    if (item.step == nullptr) return runFrame(frames_[item.frame]);
    if (fires(item)) {
      runStep(context_, program_, *item.step);
    } else if (item.kind != NodeKind::exit) {
      kill(*item.step);
    }
    for (const uint32_t slot : item.step->released) slots_[slot] = Tensor();
  }

  bool startNextIteration(const Frame& frame) {
    Tensors next;
    for (const auto& [source, sink] : frame.backEdges)
      next.push_back(isLive(*sink, 1) ? slots_[sink->operands[1].slot] : Tensor());
    if (std::ranges::none_of(next, isData)) return false;
    context_.step();
    for (const Step* enter : frame.firstIterationOnly) kill(*enter);
    for (size_t i = 0; const auto& [source, sink] : frame.backEdges) {
      for (Step* end : {source, sink}) {
        if (end->row == nullptr) program_.bind(*end);
      }
      Tensor* results = slots_ + source->results.firstSlot;
      results[1] = results[2] = next[i] ? control() : Tensor();
      results[0] = forwarded(std::move(next[i++]), *source->results.types[0]);
      checkDefinitions(context_, source->results, "result");
    }
    return true;
  }

  Context& context_;
  Program& program_;
  const std::vector<Frame>& frames_;
  Tensor* slots_;
};

Kernel graphOp(OpView& op) {
  op.region(0).verifySignature("the graph", 0, op.region(0).resultTypes().size());
  BlockCode& block = op.step().regions[0].blocks[0];
  verify(op.step().regions[0].blocks.size() == 1 && block.steps.back().op.name() == "tf_executor.fetch",
         "must hold one block that ends with tf_executor.fetch");
  std::vector<Frame> frames = graph::schedule(block);
  passOwnershipInward(op.step());
  // In a loop the order of the text no longer tells which use of a value is its last.
  if (frames.size() > 1 || !frames[0].backEdges.empty()) {
    for (Step& step : block.steps) {
      step.released.clear();
      for (OperandSlot& operand : step.operands) operand.lastUse = false;
    }
  }
  const Kernel kernel = [&program = op.program(), &block, frames = std::move(frames)](Context& context) {
    GraphRun run(context, program, frames);
    run.runFrame(frames[0]);
    return run.fetch(block.steps.back());
  };
  return steered(kernel, op.program(), op.step(), false);
}

Kernel island(OpView& op) {
  passOwnershipInward(op.step());
  return Kernel::raw({}, [body = op.region(0)](const Call& call) {
    Tensors results = body(call.context, {});
    results.push_back(control());
    call.finish(std::move(results));
  });
}

// The data goes to one result, and the others are dead.
Tensors route(Context& context, Tensor data, const Tensor& selector, size_t branch, size_t branches, const Type& type) {
  Tensors results(branches + 1);
  results[branch] = forwarded(std::move(data), type);
  steerBy(context, selector);
  markWithShape(results[branch], type, selector.worstMark());
  results.back() = control();
  return results;
}

Kernel switchOp(OpView& op) {
  return
      [&type = op.resultType()](Context& context, Tensor data, const Tensor& predicate, const Tensors& /*controls*/) {
        return route(context, std::move(data), predicate, scalarBoolean(predicate) ? 1 : 0, 2, type);
      };
}

Kernel switchN(OpView& op) {
  const auto branches = op.attr<int64_t>("num_outs");
  verify(branches > 0 && std::cmp_equal(branches + 1, op.resultCount()),
         "must have num_outs results and a control result");
  return [branches, &type = op.resultType()](Context& context, Tensor data, const Tensor& index,
                                             const Tensors& /*controls*/) {
    return route(context, std::move(data), index, branchFor(scalarInteger(index), branches), branches, type);
  };
}

// What a Switch let through may be a mere control edge, so any marked condition of the graph so far marks the results.
Kernel merge(OpView& op) {
  return [&type = op.resultType()](Context& context, Tensors inputs) {
    const auto live = std::ranges::find_if(inputs, isData);
    require(live != inputs.end(), "has no live input");
    Tensors results{forwarded(std::move(*live), type), Tensor::scalar(static_cast<int32_t>(live - inputs.begin())),
                    control()};
    markWithShape(results[0], type, SteeringScope::innermostMark(context));
    addMark(results[1], SteeringScope::innermostMark(context));
    return results;
  };
}

Kernel forward(OpView& op) {
  op.ignore({"frame_name", "is_constant", "parallel_iterations"});
  return [&type = op.resultType()](Tensor data, const Tensors& /*controls*/) {
    return Tensors{forwarded(std::move(data), type), control()};
  };
}

// Within a graph, GraphRun carries the value across.
void backEdgeEnd(const Tensors& /*operands*/) { invalid("must stand directly in a tf_executor.graph"); }

}  // namespace

void addTfExecutor(Registry& ops) {
  const Registry::Shared all(ops, Flow::forwarding);
  constexpr OpTraits kRoutes{.references = 1};
  ops.add("tf_executor.ControlTrigger", [](const Tensors& /*controls*/) { return control(); }, kRoutes);
  ops.add("tf_executor.Enter", forward, kRoutes);
  ops.add("tf_executor.Exit", forward, kRoutes);
  ops.add("tf_executor.LoopCond", forward, kRoutes);
  ops.add("tf_executor.Merge", merge, {.references = ~uint64_t{0}});
  ops.add("tf_executor.NextIteration.Sink", backEdgeEnd);
  ops.add("tf_executor.NextIteration.Source", backEdgeEnd);
  ops.add("tf_executor.Switch", switchOp, kRoutes);
  ops.add("tf_executor._SwitchN", switchN, kRoutes);
  ops.add("tf_executor.graph", graphOp, kRoutes, Fact::wrapper);
  ops.add("tf_executor.island", island, kRoutes, Fact::wrapper);
  ops.addTerminator("tf_executor.fetch");
  ops.addTerminator("tf_executor.yield");
}

}  // namespace assay
