#include "interpreter/exec/lanes.h"

#include <algorithm>

#include "interpreter/exec/marking.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/exec/perturber.h"
#include "interpreter/exec/program.h"
#include "interpreter/ir/structured.h"
#include "interpreter/math/copy.h"

namespace assay {
namespace {

bool isPlainScalar(const Type* type) { return type->form == Type::Form::scalar && type->element.isPlain(); }

// While this lives, the slots of a step's operands may hold other values.
class KeptOperands {
 public:
  KeptOperands(const Context& context, const Step& step) : frame_(context.frame), step_(step) {
    for (const OperandSlot& operand : step.operands) kept_.push_back(frame_[operand.slot]);
  }
  KeptOperands(const KeptOperands&) = delete;
  KeptOperands& operator=(const KeptOperands&) = delete;
  ~KeptOperands() {
    for (size_t i = 0; i < kept_.size(); ++i) slot(i) = std::move(kept_[i]);
  }

  // None if all are the same in every lane.
  std::optional<int64_t> laneCount() const {
    for (size_t i = 0; i < kept_.size(); ++i) {
      if (varies(i)) return kept_[i].size();
    }
    return std::nullopt;
  }

  void spread(int64_t count) const {
    for (size_t i = 0; i < kept_.size(); ++i) {
      if (varies(i)) continue;
      slot(i) = math::readStrided(kept_[i], {0, {0}}, {count});
      slot(i).setMarks(kept_[i].worstMark());
    }
  }

  void pick(int64_t lane) const {
    for (size_t i = 0; i < kept_.size(); ++i) {
      slot(i) = varies(i) ? math::takeElement(kept_[i], lane) : kept_[i];
      if (varies(i)) slot(i).setMarks(kept_[i].markAt(lane));
    }
  }

 private:
  bool varies(size_t index) const { return holdsLanes(*step_.operandTypes[index], kept_[index]); }
  Tensor& slot(size_t index) const { return frame_[step_.operands[index].slot]; }

  Tensor* frame_;
  const Step& step_;
  Tensors kept_;
};

void runAtOnce(Context& context, const OpFacts& facts, const Step& step) {
  context.step();
  const Call call{
      context, context.frame, step.operands, {context.frame + step.results.firstSlot, step.results.types.size()}};
  if (context.options().observer != nullptr) notifyOp(context, step, context.frame);
  if (context.sawUnspecified && mayMeetMarks(call)) {
    invokeMarking(step.kernel, facts, step, call);
  } else {
    step.kernel.invoke(call);
  }
  for (size_t i = 0; i < call.results.size(); ++i) showLanes(context, step.results.values[i], call.results[i]);
}

void runEach(Context& context, Program& program, Step& step, const KeptOperands& operands, int64_t count) {
  Tensor* const scalars = context.frame + step.results.firstSlot;
  Tensors results;
  for (const Type* type : step.results.types) results.push_back(Tensor::uninitialized(type->element, {count}));
  std::vector<MarkBuffer> marks(results.size(), MarkBuffer(count));
  for (int64_t lane = 0; lane < count; ++lane) {
    operands.pick(lane);
    runStep(context, program, step);
    for (size_t i = 0; i < results.size(); ++i) {
      math::copyRun(scalars[i], 0, results[i], lane, 1);
      marks[i].set(lane, scalars[i].worstMark());
    }
  }
  for (size_t i = 0; i < results.size(); ++i) marks[i].moveTo(scalars[i] = std::move(results[i]));
}

}  // namespace

bool allowsLanes(const Context& context) {
  const Observer* observer = context.options().observer;
  return observer == nullptr || dynamic_cast<const LaneObserver*>(observer) != nullptr;
}

bool canRunOnLanes(const Program& program, const Step& step) {
  const OpFacts facts = factsOf(program.registry(), step.op);
  const bool isOrdered = facts.hasEffects() || facts.is(Fact::printsValues) || facts.is(Fact::random) ||
                         facts.is(Fact::frees) || facts.is(Fact::call) || facts.is(Fact::variable);
  const auto isObject = [](const Type* type) { return !type->element.isPlain(); };
  return !isOrdered && step.regions.empty() && !step.results.types.empty() &&
         std::ranges::all_of(step.results.types, isPlainScalar) && std::ranges::none_of(step.operandTypes, isObject);
}

void runOnLanes(Context& context, Program& program, Step& step) {
  try {
    if (step.row == nullptr) program.bind(step);
    const OpFacts& facts = factsOf(program.registry(), step);
    const KeptOperands operands(context, step);
    const std::optional<int64_t> count = operands.laneCount();
    if (!count) return runAtOnce(context, facts, step);
    const bool isElementwise =
        (facts.flow == Flow::elementwise || facts.flow == Flow::select) && ir::mapsOverTensors(step.op);
    if (!isElementwise || !std::ranges::all_of(step.operandTypes, isPlainScalar))
      return runEach(context, program, step, operands, *count);
    operands.spread(*count);
    runAtOnce(context, facts, step);
  } catch (...) {
    rethrowAt(step.op);
  }
}

void showLanes(Context& context, ir::Value value, Tensor& lanes) {
  const RunOptions& options = context.options();
  if (options.observer != nullptr) options.observer->onValue(value, lanes);
  if (options.perturber != nullptr) options.perturber->perturbValue(value, lanes);
  noteMarks(context, lanes);
}

}  // namespace assay
