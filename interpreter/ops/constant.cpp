#include "interpreter/ops/constant.h"

#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/buffer.h"

namespace assay {

Kernel constantOp(OpView& op) {
  const Type& type = op.resultType();
  Tensor value = adoptElementType(op.attr<Tensor>("value"), type.element);
  if (type.multiples.empty()) return giving(op, std::move(value));
  // MLIR allows only one value for all the lanes of a scalable vector.
  return [&type, lane = math::takeElement(value, 0)](Context& context) {
    return math::broadcastTo(lane, vectorShape(type, context.options().vscale));
  };
}

}  // namespace assay
