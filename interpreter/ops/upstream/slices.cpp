// `tensor.extract_slice` and `tensor.insert_slice`. They move only the slice's own marks, where the executor would move
// a whole mask.
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/product.h"
#include "interpreter/ops/memref/views.h"
#include "interpreter/value/marks_in_place.h"

namespace assay {
namespace {

using memref::Box;

Mark onElement(Mark mark) { return coversShape(mark) ? loosened(mark) : mark; }

// Where a shape is open, another might have fitted.
template <class... Pieces>
void requireFit(bool fits, const Tensor& x, const Pieces&... message) try {
  requireDefined(fits, message...);
} catch (Error& error) {
  error.isOptional = x.worstMark() == Mark::shapeless;
  throw;
}

math::Layout layoutIn(const Box& box, const Tensor& x) {
  requireFit(box.liesWithin(x.shape()), x, box, " leaves ", x);
  math::Layout layout{0, math::stridesOf(x.shape())};
  for (size_t axis = 0; axis < box.sizes.size(); ++axis) {
    layout.offset += box.offsets[axis] * layout.strides[axis];
    layout.strides[axis] *= box.sizes[axis] > 1 ? box.strides[axis] : 1;
  }
  return layout;
}

Ints axesKeptIn(const Box& box, const Type& slice) {
  if (!slice.shape) invalid("the slice must be ranked");
  return box.axesKeptIn(*slice.shape);
}

Kernel extractSlice(OpView& op) {
  const Box pattern = Box::of(op);
  return [pattern, kept = axesKeptIn(pattern, op.resultType())](const Tensor& x, const Tensors& dynamic) {
    const Box box = pattern.filled(dynamic);
    const math::Layout from = layoutIn(box, x);
    Tensor slice = math::readStrided(x, from, box.sizes).reshaped(math::pick(box.sizes, kept));
    if (!x.unspecified()) return slice;
    std::vector<Mark> marks;
    for (const int64_t at : math::offsetTable(box.sizes, from.strides))
      marks.push_back(onElement(x.markAt(from.offset + at)));
    slice.setMarks(marks);
    return slice;
  };
}

Kernel insertSlice(OpView& op) {
  const Box pattern = Box::of(op);
  return
      [pattern, kept = axesKeptIn(pattern, op.operandType(0))](const Tensor& slice, Tensor x, const Tensors& dynamic) {
        const Box box = pattern.filled(dynamic);
        const math::Layout to = layoutIn(box, x);
        requireFit(slice.shape() == math::pick(box.sizes, kept), slice, slice, " does not have the sizes ", box.sizes);
        math::copyStrided(slice, {0, math::stridesOf(box.sizes)}, x, to, box.sizes);
        if (slice.size() == 0 || (!slice.unspecified() && !x.unspecified())) return x;
        rewriteMarks(x, onElement(slice.worstMark()), [&](std::span<Mark> marks) {
          for (int64_t i = 0; const int64_t at : math::offsetTable(box.sizes, to.strides))
            marks[to.offset + at] = onElement(slice.markAt(i++));
        });
        return x;
      };
}

}  // namespace

void addUpstreamSlices(Registry& ops) {
  ops.add("tensor.extract_slice", extractSlice, handsOn({0}));
  ops.add("tensor.insert_slice", insertSlice, handsOn({0, 1}));
}

}  // namespace assay
