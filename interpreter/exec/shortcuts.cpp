#include "interpreter/exec/shortcuts.h"

#include "interpreter/exec/chain.h"
#include "interpreter/exec/program.h"

namespace assay {
namespace {

bool givesOneScalar(const Step& step) { return step.results.types.size() == 1 && step.results.scalar != dtype::none; }

bool mayChain(const Type& type) {
  if (type.form != Type::Form::tensor || !math::Pipeline::holds(type.element) || !type.bounds.empty()) return false;
  if (!isStatic(type.shape)) return true;
  double size = 1;
  for (const int64_t extent : *type.shape) size *= static_cast<double>(extent);
  return !type.shape->empty() && size >= static_cast<double>(math::cpuUse().leastChained);
}

template <class Action>
void link(const OpView& op, const Action& action) {
  if (op.resultCount() == 1 && mayChain(op.resultType()))
    op.step().link = std::make_shared<ChainLink>(ChainLink{action});
}

bool isSplat(const Tensor& value) {
  const auto* bytes = static_cast<const std::byte*>(value.data());
  const size_t width = value.type().bytes();
  return std::memcmp(bytes, bytes + width, value.byteSize() - width) == 0;
}

}  // namespace

Kernel giving(const OpView& op, Tensor value) {
  Step& step = op.step();
  if (givesOneScalar(step) && value.type() == step.results.scalar && value.isInline()) step.shortcut = value;
  if (value.size() > 1 && math::Pipeline::holds(value.type()) && mayChain(op.resultType()) && isSplat(value))
    op.program().noteSplat(value);
  return [value = std::move(value)] { return value; };
}

void declareIdentity(const OpView& op) {
  if (givesOneScalar(op.step()) && op.operandCount() == 1) op.step().shortcut = Identity();
}

void declareElementwise(const OpView& op, const math::Elementwise& function) {
  if (op.operandCount() != function.arity()) return;
  if (!givesOneScalar(op.step())) return link(op, function);
  const std::optional<math::WordFunction> onWords = function.onWords(op.operandType(0).element);
  if (onWords && onWords->resultType == op.step().results.scalar) op.step().shortcut = *onWords;
}

void declareChoice(const OpView& op) {
  if (op.operandCount() != 3) return;
  if (!givesOneScalar(op.step())) return link(op, Choice());
  op.step().shortcut = Choice();
}

void declareBroadcast(const OpView& op, Ints axes) {
  if (op.operandCount() == 1 && isStatic(op.operandType(0).shape) && isStatic(op.resultType().shape))
    link(op, ChainLink::Broadcast{std::move(axes)});
}

void declareAccess(const OpView& op, ElementAccess access) {
  op.step().shortcut = std::make_shared<const ElementAccess>(std::move(access));
}

void withdrawShortcut(const OpView& op) {
  op.step().shortcut = {};
  op.step().link = nullptr;
}

}  // namespace assay
