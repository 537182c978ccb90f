#include "interpreter/ops/constant.h"

#include "interpreter/exec/shortcuts.h"

namespace assay {

Kernel constantOp(OpView& op) {
  return giving(op, adoptElementType(op.attr<Tensor>("value"), op.resultType().element));
}

}  // namespace assay
