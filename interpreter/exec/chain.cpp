#include "interpreter/exec/chain.h"

#include <algorithm>
#include <numeric>

#include "interpreter/exec/program.h"

namespace assay {
namespace {

// What is put off keeps its inputs alive.
constexpr size_t kMostWholeInputs = 6;
constexpr size_t kMostValues = 256;

}  // namespace

Chain::Operand Chain::operandAt(uint32_t slot) const {
  const auto found = std::ranges::find(results_, slot, &Result::slot);
  return {found == results_.end() ? nullptr : &*found, context_.frame[slot]};
}

ElementType Chain::typeOf(const Operand& operand) const {
  return operand.pending != nullptr ? pipeline_->typeOf(operand.pending->value) : operand.tensor.type();
}

const Shape& Chain::shapeOf(const Operand& operand) const {
  return operand.pending != nullptr ? pipeline_->shape() : operand.tensor.shape();
}

bool Chain::hasDeclaredElements(const Step& step) const {
  const bool chooses = std::holds_alternative<Choice>(step.link->action);
  const ElementType type = step.operandTypes.back()->element;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const Operand operand = operandAt(step.operands[i].slot);
    if (typeOf(operand) != (chooses && i == 0 ? dtype::i1 : type) || operand.tensor.unspecified()) return false;
  }
  const auto* function = std::get_if<math::Elementwise>(&step.link->action);
  return math::Pipeline::holds(type) &&
         step.results.types[0]->element == (function != nullptr ? function->resultFor(type) : type);
}

// Only shapes that the binder has seen may differ. Whatever else might be wrong is the kernel's to refuse.
std::optional<Shape> Chain::resultShape(const Step& step) const {
  const PartialShape& declared = step.results.types[0]->shape;
  const Shape& first = shapeOf(operandAt(step.operands[0].slot));
  bool areAlike = true;
  bool areAsDeclared = true;
  Shape whole;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const Shape& own = shapeOf(operandAt(step.operands[i].slot));
    areAlike = areAlike && own == first;
    areAsDeclared = areAsDeclared && own == step.operandTypes[i]->shape;
    whole.insert(whole.begin(), std::max(own.size(), whole.size()) - whole.size(), 1);
    std::transform(own.rbegin(), own.rend(), whole.rbegin(), whole.rbegin(),
                   [](int64_t extent, int64_t other) { return extent == 1 ? other : extent; });
  }
  if (std::holds_alternative<ChainLink::Broadcast>(step.link->action)) return areAsDeclared ? declared : std::nullopt;
  return (areAlike || areAsDeclared) && compatible(whole, declared) ? std::optional(whole) : std::nullopt;
}

std::optional<math::Spread> Chain::spreadOf(const Step& step, const Shape& own, const Shape& whole) const {
  if (const auto* broadcast = std::get_if<ChainLink::Broadcast>(&step.link->action))
    return math::Spread::of(own, broadcast->axes, whole);
  Ints axes(own.size());
  std::iota(axes.begin(), axes.end(), whole.size() - own.size());
  return math::Spread::of(own, axes, whole);
}

bool Chain::join(Step& step) {
  if (step.link == nullptr || (!step.kernel && step.prepared.row == nullptr) || !hasDeclaredElements(step))
    return false;
  std::optional<Shape> shape = resultShape(step);
  if (!shape || shape->empty()) return false;
  const int64_t size = elementCount(*shape);
  if (size < math::cpuUse().leastChained || size > mostTensorBytes() / dtype::f64.bytes()) return false;
  const auto spreads = [&](uint32_t slot) { return spreadOf(step, shapeOf(operandAt(slot)), *shape).has_value(); };
  if (!std::ranges::all_of(step.operands, spreads, &OperandSlot::slot)) return false;
  const bool fits = pipeline_ && pipeline_->shape() == *shape && pipeline_->wholeInputs() < kMostWholeInputs &&
                    pipeline_->valueCount() < kMostValues;
  if (!step.kernel) program_.bind(step);
  context_.step();
  if (!fits) {
    finish();
    pipeline_.emplace(std::move(*shape));
  }
  append(step);
  return true;
}

void Chain::append(const Step& step) {
  std::vector<Value> values;
  for (const OperandSlot& slot : step.operands) {
    const auto [pending, tensor] = operandAt(slot.slot);
    if (pending != nullptr) {
      values.push_back(pending->value);
    } else {
      values.push_back(pipeline_->read(
          tensor, program_.isSplat(tensor) ? math::Spread() : *spreadOf(step, tensor.shape(), pipeline_->shape())));
    }
  }
  Value value = values[0];
  if (const auto* function = std::get_if<math::Elementwise>(&step.link->action)) {
    value = pipeline_->apply(*function, values);
  } else if (std::holds_alternative<Choice>(step.link->action)) {
    value = pipeline_->select(values[0], values[1], values[2]);
  }
  context_.frame[step.results.firstSlot] = Tensor();
  results_.push_back({step.results.firstSlot, value, step.op});
  for (Result& result : results_)
    result.isAlive = result.isAlive && std::ranges::count(step.released, result.slot) == 0;
}

bool Chain::offer(Step& step) {
  if (join(step)) return true;
  const auto endsChain = [&](uint32_t slot) {
    const auto [pending, tensor] = operandAt(slot);
    return pending != nullptr || (pipeline_ && tensor.size() >= elementCount(pipeline_->shape()));
  };
  // What an op does beyond its results must not come before an error of the chain.
  if (!step.regions.empty() || step.results.types.empty() ||
      std::ranges::any_of(step.operands, endsChain, &OperandSlot::slot))
    finish();
  return false;
}

void Chain::finish() {
  if (!pipeline_) return;
  std::vector<Value> wanted;
  for (const Result& result : results_) {
    if (result.isAlive) wanted.push_back(result.value);
  }
  Tensors values;
  try {
    values = pipeline_->run(wanted, [&] { context_.checkBudgets(); });
  } catch (...) {
    const auto failed = std::ranges::find(results_, pipeline_->running(), &Result::value);
    rethrowAt(failed == results_.end() ? results_.back().op : failed->op);
  }
  for (auto value = values.begin(); const Result& result : results_) {
    if (result.isAlive) context_.frame[result.slot] = std::move(*value++);
  }
  results_.clear();
  pipeline_.reset();
}

}  // namespace assay
