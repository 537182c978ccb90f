#include "interpreter/exec/steering.h"

#include "interpreter/exec/globals.h"
#include "interpreter/exec/marking.h"
#include "interpreter/exec/memory.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/program.h"
#include "interpreter/exec/writers.h"

namespace assay {
namespace {

struct Conditions {
  Mark own = Mark::defined;  // of the innermost scope
  Mark all = Mark::defined;
};

// The handles that reach an op from outside, each with its slot.
using Handles = std::vector<std::pair<uint32_t, Tensor>>;

bool isState(const Tensor& value) { return value.type() == dtype::buffer || resourceBehind(value) != nullptr; }

void markBehind(Context& context, const Tensor& handle, Mark mark) {
  if (handle.type() == dtype::buffer) return markContents(context, handle, mark);
  if (Object* resource = resourceBehind(handle)) markState(context, *resource, mark);
}

Handles handlesInto(const Step& step, const Call& call) {
  Handles handles;
  for (size_t i = 0; i < call.operands.size(); ++i) {
    if (isState(call.operand(i))) handles.emplace_back(step.operands[i].slot, call.operand(i));
  }
  for (const uint32_t slot : step.captured) {
    if (isState(call.context.frame[slot])) handles.emplace_back(slot, call.context.frame[slot]);
  }
  return handles;
}

// The value in a slot that the step or one inside it reads.
ir::Value valueIn(uint32_t slot, const Step& step) {
  const auto operand = std::ranges::find(step.operands, slot, &OperandSlot::slot);
  if (operand != step.operands.end()) return step.op.operands().at(operand - step.operands.begin());
  for (const RegionCode& region : step.regions) {
    for (const BlockCode& block : region.blocks) {
      for (const Step& inner : block.steps) {
        if (const ir::Value value = valueIn(slot, inner)) return value;
      }
    }
  }
  return {};
}

// The handle that an op with Fact::namesResource gives, though it may stand on a path that is not taken.
Tensor handleNamedBy(Context& context, Program& program, ir::Op op) {
  Step step;
  step.op = op;
  step.results.types.push_back(&op.results()[0].type());
  OpView view(program, step);
  return program.registry().find(op.name())->bind(view).run(context, {}, 1)[0];
}

void markWritable(Context& context, Program& program, const Step& step, const Handles& handles, Mark mark) {
  for (const auto& [slot, handle] : handles) {
    if (mayWrite(program.registry(), step.op, valueIn(slot, step))) markBehind(context, handle, mark);
  }
  for (const ir::Op op : namersOfWritten(program.registry(), step.op))
    markBehind(context, handleNamedBy(context, program, op), mark);
  for (const ir::Op op : writersOfGlobals(program.registry(), step.op))
    markState(context, *variableOf(context, globalNamedBy(op)), mark);
}

}  // namespace

void steerByMarked(Context& context, Mark mark) {
  requireDefined(mark != Mark::poison, "the condition of a branch or a loop is poison");
  context.sawUnspecified = true;
  auto& conditions = context.state<Conditions>();
  conditions.own = std::max(conditions.own, loosened(mark));
  conditions.all = std::max(conditions.all, conditions.own);
}

Mark steeringMark(Context& context) { return context.sawUnspecified ? context.state<Conditions>().all : Mark::defined; }

SteeringScope::SteeringScope(Context& context) : context_(context) {
  if (!context.sawUnspecified) return;
  auto& conditions = context.state<Conditions>();
  outerOwn_ = std::exchange(conditions.own, Mark::defined);
  outerAll_ = conditions.all;
}

SteeringScope::~SteeringScope() {
  if (context_.sawUnspecified) context_.state<Conditions>() = {outerOwn_, outerAll_};
}

Mark SteeringScope::innermostMark(Context& context) {
  return context.sawUnspecified ? context.state<Conditions>().own : Mark::defined;
}

Kernel steered(Kernel kernel, Program& program, const Step& step, bool marksResults) {
  const Arity arity = kernel.arity();
  const bool isBranch = factsOf(program.registry(), step.op).is(Fact::branch);
  return Kernel::raw(arity, [kernel = std::move(kernel), &program, &step, isBranch, marksResults](const Call& call) {
    // The condition of a branch is known by now, and that of a loop is not.
    if (isBranch && !call.context.sawUnspecified) return kernel.invoke(call);
    const Handles handles = handlesInto(step, call);
    const SteeringScope scope(call.context);
    try {
      kernel.invoke(call);
    } catch (Error& error) {
      error.isOptional = error.isOptional || isOpen(scope.mark());
      throw;
    }
    const Mark mark = scope.mark();
    if (mark == Mark::defined) return;
    for (size_t i = 0; marksResults && i < call.results.size(); ++i)
      markWithShape(call.results[i], *step.results.types[i], mark);
    markWritable(call.context, program, step, handles, mark);
  });
}

}  // namespace assay
