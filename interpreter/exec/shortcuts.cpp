#include "interpreter/exec/shortcuts.h"

#include "interpreter/exec/code.h"
#include "interpreter/math/elementwise.h"

namespace assay {
namespace {

bool givesOneScalar(const Step& step) { return step.results.types.size() == 1 && step.results.scalar != dtype::none; }

}  // namespace

Kernel giving(const OpView& op, Tensor value) {
  Step& step = op.step();
  if (givesOneScalar(step) && value.type() == step.results.scalar && value.isInline()) step.shortcut = value;
  return [value = std::move(value)] { return value; };
}

void declareIdentity(const OpView& op) {
  if (givesOneScalar(op.step()) && op.operandCount() == 1) op.step().shortcut = Identity();
}

void declareElementwise(const OpView& op, const math::Elementwise& function) {
  if (!givesOneScalar(op.step()) || op.operandCount() != function.arity()) return;
  const std::optional<math::WordFunction> onWords = function.onWords(op.operandType(0).element);
  if (onWords && onWords->resultType == op.step().results.scalar) op.step().shortcut = *onWords;
}

void withdrawShortcut(const OpView& op) { op.step().shortcut = {}; }

}  // namespace assay
