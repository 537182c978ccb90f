#include "interpreter/ops/vector/lanes.h"

#include "interpreter/math/copy.h"
#include "interpreter/value/buffer.h"

namespace assay::vectors {

Shape shapeOf(const Type& type, const Context& context) {
  return type.form == Type::Form::vector ? vectorShape(type, context.options().vscale) : Shape();
}

Tensor poisonOf(ElementType type, Shape shape) {
  Tensor poison(type, std::move(shape));
  poison.setMarks(Mark::poison);
  return poison;
}

// No other op of the dialect has a region.
bool isMasked(ir::Op op) { return op.parent().dialect() == op.dialect(); }

Tensor selectLanes(const Tensor& mask, const Tensor& onTrue, const Tensor& onFalse) {
  Tensor result = withoutMarks(math::select(mask, onTrue, onFalse));
  if (onTrue.unspecified() || onFalse.unspecified())
    addMask(result, math::select(mask, maskOf(onTrue), maskOf(onFalse)));
  addLoosenedMarks(mask, result);
  return result;
}

void addLoosenedMarks(const Tensor& from, Tensor& to) {
  if (!from.unspecified()) return;
  std::vector<Mark> marks = marksOf(from);
  std::ranges::transform(marks, marks.begin(), loosened);
  addMarks(to, marks);
}

}  // namespace assay::vectors
