#include "interpreter/math/unwritten.h"

#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay::math {

Tensor unwritten(ElementType type, const Shape& shape) {
  constexpr int64_t kJunk = 85;  // odd, so that it is not 0 in any width
  const ElementType stored = type.storageType();
  Tensor contents = stored.is(kBoolean | kNumeric)
                        ? broadcastTo(convert(Tensor::scalar(kJunk), stored), shape).retyped(type)
                        : Tensor(type, shape);
  if (contents.size() > 0) contents.setMarks(Mark::free);
  return contents;
}

}  // namespace assay::math
