#include "interpreter/exec/marking.h"

#include <unordered_set>

#include "interpreter/exec/flows.h"
#include "interpreter/exec/memory.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/steering.h"
#include "interpreter/ir/memory_effects.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/objects.h"
#include "interpreter/value/variable_view.h"

namespace assay {
namespace {

struct TracedResources {
  std::unordered_set<const Object*> objects;
};

Variable* variableBehind(const Tensor& value) { return dynamic_cast<Variable*>(resourceBehind(value)); }

// The marks in a buffer go with the elements that a kernel reads.
bool mayHoldMarks(const Tensor& value) {
  return value.unspecified() || (value.type().storage() == Storage::handle && value.type() != dtype::buffer);
}

// What an op's operands are to its marks, before it runs.
class MarkedOperands {
 public:
  MarkedOperands(const OpFacts& facts, const Call& call) : facts_(facts), call_(call) {
    for (size_t i = 0; i < call.operands.size(); ++i) {
      if (mayHoldMarks(call.operand(i))) note(i);
      if (facts.is(Fact::writes) && resourceBehind(call.operand(i)) != nullptr) written.push_back(call.operand(i));
    }
  }

  Mark onAll = Mark::defined;     // of operands that every result depends on
  Mark onShapes = Mark::defined;  // of those among them that may set a shape
  Mark onData = Mark::defined;
  Mark onIndices = Mark::defined;  // of those that the flow follows, as it does the data
  Tensors written;

  // Whether another value of a marked element might avoid an error that the kernel raised.
  bool mayCauseError(const Tensors& values) const {
    if (isOpen(onAll) || isOpen(onIndices)) return true;
    if (!isOpen(onData) || (facts_.flow != Flow::elementwise && facts_.flow != Flow::lanes)) return false;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!isIn(facts_.divisors, i) || !values[i].type().is(kInteger | kBoolean)) continue;
      for (int64_t at = 0; at < values[i].size(); ++at) {
        if (!isOpen(values[i].markAt(at)) && elementAt<int64_t>(values[i], at) == 0) return false;
      }
    }
    return true;
  }

 private:
  bool isIn(OperandSet set, size_t position) const { return set.contains(position, call_.operands.size()); }

  void steer(Mark mark, bool setsShapes) {
    onAll = std::max(onAll, loosened(mark));
    if (setsShapes || coversShape(mark)) onShapes = std::max(onShapes, loosened(mark));
  }

  bool worksOnObject() const {
    return facts_.is(Fact::variable) || facts_.is(Fact::table) || facts_.is(Fact::array) || facts_.is(Fact::list);
  }

  void note(size_t position) {
    const Tensor& operand = call_.operand(position);
    const bool forwards = facts_.flow == Flow::forwarding;
    const bool isData =
        (isIn(facts_.data, position) || isIn(facts_.addends, position)) && !isIn(facts_.indices, position);
    const bool isHandle = operand.type().storage() == Storage::handle;
    if (operand.type() == dtype::buffer && facts_.is(Fact::buffer)) {
      requireDefined(operand.worstMark() != Mark::poison || facts_.is(Fact::views), "the memref is poison");
      return steer(operand.worstMark(), true);
    }
    if (forwards && isData && !(position == 0 && isHandle && worksOnObject())) return;
    if (!isHandle) return noteValue(position, operand, isData);

    steer(operand.worstMark(), true);
    const Object* resource = resourceBehind(operand);
    const auto* variable = dynamic_cast<const Variable*>(resource);
    const bool overwrites = variable != nullptr && forwards && facts_.is(Fact::writes);
    if (resource != nullptr && !overwrites) steer(stateMark(call_.context, *resource), true);
    if (variable != nullptr && !(forwards && isData) && !overwrites) {
      noteValue(position, variable->value, isData);
    } else if (!forwards && !isIn(facts_.measured, position)) {
      const auto* view = dynamic_cast<const VariableView*>(resource);
      if (view != nullptr && view->initialized()) steer(view->read().worstMark(), false);
      steer(worstMarkWithin(operand), false);
    }
  }

  void noteValue(size_t position, const Tensor& value, bool isData) {
    const Mark mark = value.type().storage() == Storage::handle ? worstMarkWithin(value) : value.worstMark();
    const bool isIndex = isIn(facts_.indices, position);
    if (mark == Mark::poison) {
      requireDefined(!isIndex, "operand ", position, ", an index, is poison");
      requireDefined(!isIn(facts_.divisors, position) || !value.type().is(kInteger | kBoolean),
                     "the divisor is poison");
    }
    if (coversShape(mark)) return steer(mark, true);
    if (isIn(facts_.measured, position)) return;
    if (isIndex && followsIndices(facts_)) {
      onIndices = std::max(onIndices, mark);
      onData = std::max(onData, mark);
      return;
    }
    if (isData && facts_.flow != Flow::whole && value.type().storage() != Storage::handle) {
      onData = std::max(onData, mark);
      return;
    }
    steer(mark, facts_.is(Fact::sizedByValues) || (!isData && !isIndex && !value.type().is(kInexact)));
  }

  const OpFacts& facts_;
  const Call& call_;
};

// Without the marks that cover a shape, which reach all results anyway.
Tensors valuesOf(const Tensors& operands) {
  Tensors values = operands;
  for (Tensor& value : values) {
    if (const Variable* variable = variableBehind(value)) value = variable->value;
    if (coversShape(value.worstMark())) value.setMarks(Mark::defined);
  }
  return values;
}

// The results that are no handles, and then the values of the variables that the op writes.
std::vector<Tensor*> outputsOf(const OpFacts& facts, const Tensors& operands, std::span<Tensor> results) {
  std::vector<Tensor*> outputs;
  for (Tensor& result : results) {
    if (result && result.type().storage() != Storage::handle) outputs.push_back(&result);
  }
  for (const Tensor& operand : operands) {
    Variable* variable = facts.is(Fact::writes) ? variableBehind(operand) : nullptr;
    if (variable != nullptr) outputs.push_back(&variable->value);
  }
  return outputs;
}

// On variables of its own, and in a run of its own that nothing observes.
Tensors rerun(const Kernel& kernel, const OpFacts& facts, const Tensors& like, Tensors values, const Call& call) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (variableBehind(like[i]) == nullptr) continue;
    values[i] = Tensor::holding(like[i].type(), std::make_shared<Variable>("mask", std::move(values[i])));
  }
  Context context({.vscale = call.context.options().vscale, .onContradiction = [](const Error&) {}});
  Tensors results = kernel.run(context, values, call.results.size());
  Tensors outputs;
  for (const Tensor* output : outputsOf(facts, values, results)) outputs.push_back(*output);
  return outputs;
}

// Hides the operands' marks from the kernel, which could leave them on elements that it overwrites.
void invokeOnBare(const Kernel& kernel, const OpFacts& facts, const Tensors& operands, const Call& call) {
  Tensors bare;
  std::vector<OperandSlot> slots;
  for (const Tensor& operand : operands) {
    slots.push_back({static_cast<uint32_t>(bare.size()), true});
    bare.push_back(withoutMarks(operand));
    Variable* variable = facts.is(Fact::writes) && facts.is(Fact::variable) ? variableBehind(operand) : nullptr;
    if (variable != nullptr) variable->value.setMarks(Mark::defined);
  }
  kernel.invoke({call.context, bare.data(), slots, call.results, call.jump});
}

// The memrefs that an op may write through.
Tensors targetsOf(const OpFacts& facts, const Step& step, const Call& call) {
  Tensors targets;
  if (!facts.is(Fact::writes) || !facts.is(Fact::buffer)) return targets;
  for (size_t i = 0; const ir::Value operand : step.op.operands()) {
    const Tensor& value = call.operand(i++);
    if (value.type() == dtype::buffer && ir::mayWriteTo(step.op, operand)) targets.push_back(value);
  }
  return targets;
}

}  // namespace

bool mayMeetMarks(const Call& call) {
  return std::ranges::any_of(call.operands,
                             [&](OperandSlot operand) { return mayHoldMarks(call.slots[operand.slot]); });
}

void invokeMarking(const Kernel& kernel, const OpFacts& facts, const Step& step, const Call& call) {
  const MarkedOperands marked(facts, call);
  const bool hidesMarks = facts.flow != Flow::forwarding && !facts.is(Fact::check) && !facts.is(Fact::effects);
  const bool moves = marked.onData != Mark::defined;
  const bool copies = moves || (hidesMarks && marked.onAll != Mark::defined);
  const Tensors operands = copies ? call.take(0, call.operands.size()) : Tensors();
  const Tensors values = valuesOf(operands);
  const Tensors targets = marked.onAll == Mark::defined ? Tensors() : targetsOf(facts, step, call);
  try {
    copies ? invokeOnBare(kernel, facts, operands, call) : kernel.invoke(call);
  } catch (Error& error) {
    // A check judges each element by its own mark.
    if (!facts.is(Fact::check) && marked.mayCauseError(values)) error.isOptional = true;
    for (const Tensor& handle : marked.written)
      markState(call.context, *resourceBehind(handle), std::max(marked.onAll, marked.onData));
    throw;
  }
  if (moves) {
    const auto again = [&](Tensors masks) { return rerun(kernel, facts, operands, std::move(masks), call); };
    const std::vector<Tensor*> outputs = outputsOf(facts, operands, call.results);
    if (!outputs.empty()) flowMarks({step.op, facts, values, outputs, again});
    for (Tensor& result : call.results) {
      if (result.type().storage() == Storage::handle && marked.written.empty())
        addMark(result, loosened(marked.onData));
    }
  }
  for (size_t i = 0; marked.onAll != Mark::defined && i < call.results.size(); ++i) {
    addMark(call.results[i], marked.onAll);
    markWithShape(call.results[i], *step.results.types[i], marked.onShapes);
  }
  for (const Tensor& memref : targets) markContents(call.context, memref, marked.onAll);
  for (const Tensor& handle : marked.written) {
    const Mark missed = variableBehind(handle) == nullptr ? marked.onData : Mark::defined;
    markState(call.context, *resourceBehind(handle), std::max({marked.onAll, missed, steeringMark(call.context)}));
  }
}

const OpFacts& factsOf(const Registry& registry, Step& step) {
  if (!step.facts && step.row->facts.refine != nullptr)
    step.facts = std::make_shared<OpFacts>(factsOf(registry, step.op));
  return step.facts ? *step.facts : step.row->facts;
}

void markWithShape(Tensor& result, const Type& declared, Mark mark) {
  const bool isFixed = isStatic(declared.shape) || result.type().storage() == Storage::handle;
  addMark(result, isFixed ? loosened(mark) : withShape(mark));
}

Mark stateMark(Context& context, const Object& resource) {
  if (resource.unspecified) return Mark::free;
  const bool isTraced = context.sawUnspecified && context.state<TracedResources>().objects.contains(&resource);
  return isTraced ? Mark::traced : Mark::defined;
}

void markState(Context& context, Object& resource, Mark mark) {
  if (mark == Mark::defined) return;
  context.sawUnspecified = true;
  if (auto* variable = dynamic_cast<Variable*>(&resource); variable != nullptr && variable->value) {
    addMark(variable->value, loosened(mark));
  } else if (auto* view = dynamic_cast<VariableView*>(&resource); view != nullptr && view->initialized()) {
    Tensor value = view->read();
    addMark(value, loosened(mark));
    view->write(std::move(value));
  } else if (isOpen(mark)) {
    resource.unspecified = true;
  } else {
    context.state<TracedResources>().objects.insert(&resource);
  }
}

Object* resourceBehind(const Tensor& value) {
  const bool isResource = (value.type() == dtype::resource || value.type() == dtype::reference) && value.size() > 0;
  return isResource ? value.elements<Handle>()[0].get() : nullptr;
}

}  // namespace assay
