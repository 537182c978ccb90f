#include "interpreter/ops/tf/shapes/slicing.h"

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/operands.h"

namespace assay {

math::SliceMasks tf::sliceMasks(OpView& op) {
  return {.begin = op.attr("begin_mask", 0),
          .end = op.attr("end_mask", 0),
          .ellipsis = op.attr("ellipsis_mask", 0),
          .newAxis = op.attr("new_axis_mask", 0),
          .shrinkAxis = op.attr("shrink_axis_mask", 0)};
}

math::StridedSlice tf::resolveSlice(const Shape& whole, const Tensor& begin, const Tensor& end, const Tensor& strides,
                                    const math::SliceMasks& masks) {
  for (const Tensor* operand : {&begin, &end, &strides}) math::requireRank(*operand, 1, "begin, end and strides");
  return {whole, integers(begin), integers(end), integers(strides), masks};
}

Tensor tf::assignSlice(Tensor x, const math::StridedSlice& slice, const Tensor& value) {
  if (elementCount(slice.shape) == 0) return x;
  Shape shape = value.shape();
  while (shape.size() > slice.shape.size() && shape[0] == 1) shape.erase(shape.begin());
  return slice.write(std::move(x), math::broadcastTo(value.reshaped(shape), slice.shape));
}

namespace {

// A size of -1 reaches the end of its axis.
Tensor slice(const Tensor& x, const Tensor& begin, const Tensor& size) {
  require(begin.shape() == Shape{x.rank()} && size.shape() == begin.shape(),
          "begin and size must have one entry for each axis of ", x, ", got ", begin, " and ", size);
  const Ints starts = integers(begin);
  Shape sizes = integers(size);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const int64_t room = x.shape()[axis] - starts[axis];
    if (sizes[axis] == -1) sizes[axis] = room;
    require(starts[axis] >= 0 && sizes[axis] >= 0 && sizes[axis] <= room, "a slice of sizes ", sizes, " from ", starts,
            " leaves ", x);
  }
  return math::slice(x, starts, sizes);
}

Kernel stridedSlice(OpView& op) {
  // Programs on their way to TFLite can carry this attribute of its op.
  if (op.attr("offset", false)) unsupported("an end that is an offset from the begin");
  return [masks = tf::sliceMasks(op)](const Tensor& x, const Tensor& begin, const Tensor& end, const Tensor& strides) {
    return tf::resolveSlice(x.shape(), begin, end, strides, masks).read(x);
  };
}

Kernel stridedSliceGradient(OpView& op) {
  return [masks = tf::sliceMasks(op)](const Tensor& shape, const Tensor& begin, const Tensor& end,
                                      const Tensor& strides, const Tensor& gradient) {
    Tensor zeros(gradient.type(), tf::integerVector(shape, "the shape"));
    const math::StridedSlice where = tf::resolveSlice(zeros.shape(), begin, end, strides, masks);
    return where.write(std::move(zeros), gradient);
  };
}

Kernel stridedSliceUpdate(OpView& op) {
  return [masks = tf::sliceMasks(op)](Tensor x, const Tensor& begin, const Tensor& end, const Tensor& strides,
                                      const Tensor& value) {
    const math::StridedSlice where = tf::resolveSlice(x.shape(), begin, end, strides, masks);
    return tf::assignSlice(std::move(x), where, value);
  };
}

}  // namespace

void addTfSlicing(Registry& ops) {
  ops.add("tf.Slice", slice, moves({0}) | indexedBy({1}) | Fact::slice);
  ops.add("tf.StridedSlice", stridedSlice, moves({0}));
  ops.add("tf.StridedSliceGrad", stridedSliceGradient,
          {.types = kBoolean | kNumeric | kQint | kString, .typedOperand = 4}, moves({4}));
  ops.add("tf.TensorStridedSliceUpdate", stridedSliceUpdate, moves({0, 4}));
}

}  // namespace assay
