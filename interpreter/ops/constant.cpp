#include "interpreter/ops/constant.h"

namespace assay {

Kernel constantOp(OpView& op) {
  return [value = adoptElementType(op.attr<Tensor>("value"), op.resultType().element)] { return value; };
}

}  // namespace assay
