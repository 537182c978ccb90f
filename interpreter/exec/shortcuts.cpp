#include "interpreter/exec/shortcuts.h"

#include "interpreter/exec/code.h"

namespace assay {
namespace {

bool givesOneScalar(const Step& step) { return step.results.types.size() == 1 && step.results.scalar != dtype::none; }

}  // namespace

Kernel giving(const OpView& op, Tensor value) {
  Step& step = op.step();
  if (givesOneScalar(step) && value.type() == step.results.scalar && value.isInline()) {
    step.shortcut = Shortcut::constant;
    step.constant = value;
  }
  return [value = std::move(value)] { return value; };
}

void declareIdentity(const OpView& op) {
  if (givesOneScalar(op.step()) && op.operandCount() == 1) op.step().shortcut = Shortcut::identity;
}

}  // namespace assay
