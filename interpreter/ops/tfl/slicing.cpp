// Ops that cut tensors apart and join them.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/strided_slice.h"
#include "interpreter/ops/tfl/operands.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

// Only uint8 parts may differ from the result in scale, and they are rescaled in floats.
Tensor asPartOf(const Tensor& part, ElementType whole) {
  if (!part.type().is(kQuantized) || part.type() == whole) return part;
  const Affine from(part.type());
  const Affine to(whole);
  verify(from.min == to.min && from.max == to.max, "cannot join ", part, " into a tensor of ", whole);
  if (from.scale == to.scale && from.zeroPoint == to.zeroPoint) return part.retyped(whole);
  require(whole.storageType() == dtype::u8, part, " differs in scale or zero point from the result");
  const float ratio = from.scale * (1 / to.scale);
  const float offset = static_cast<float>(-from.zeroPoint) * ratio;
  return to.stored(math::Elementwise::unary([=]<Real T>(T x) { return std::round(std::fma(x, ratio, offset)); })(
      convert(part, dtype::f32)));
}

Kernel concatenation(OpView& op) {
  if (fusedActivation(op) != Activation::none) unsupported("a fused activation, which TFLite refuses in this op");
  return [axis = op.attr<int64_t>("axis"), type = op.resultType().element](Tensors parts) {
    verify(!parts.empty(), "has nothing to join");
    for (Tensor& part : parts) {
      // Scalars are joined as if they were vectors of one.
      part = asPartOf(part.rank() == 0 ? part.reshaped({1}) : part, type);
    }
    return math::concatenate(parts, math::wrapAxis(axis, parts[0].rank()));
  };
}

void verifyCount(OpView& op, std::string_view attribute, size_t count) {
  const auto declared = op.attr<int64_t>(attribute);
  verify(count > 0 && std::cmp_equal(declared, count), attribute, " is ", declared, ", but there are ", count);
}

Kernel pack(OpView& op) {
  verifyCount(op, "values_count", op.operandCount());
  if (isQuantized(op)) {
    const Affine result = resultAffine(op);
    for (size_t i = 0; i < op.operandCount(); ++i) {
      const Affine item = operandAffine(op, i);
      verify(item.scale == result.scale && item.zeroPoint == result.zeroPoint, "operand ", i,
             " differs in scale or zero point from the result");
    }
  }
  return [axis = op.attr<int64_t>("axis")](const Tensors& items) {
    return math::stack(items, math::wrapAxis(axis, items[0].rank() + 1));
  };
}

Kernel unpack(OpView& op) {
  verifyCount(op, "num", op.resultCount());
  return [axis = op.attr<int64_t>("axis"), count = op.attr<int64_t>("num")](const Tensor& x) {
    require(x.dim(axis) == count, "axis ", axis, " of ", x, " does not have ", counted(count, "item"));
    return math::unstack(x, math::wrapAxis(axis, x.rank()));
  };
}

// One of the sizes may be -1, for what the others leave.
Tensors splitInto(const Tensor& x, Ints sizes, int64_t axis) {
  int64_t left = x.dim(axis);
  const auto rest = std::ranges::find(sizes, -1);
  for (auto size = sizes.begin(); size != sizes.end(); ++size) {
    require(size == rest || (*size >= 0 && *size <= left), "cannot split axis ", axis, " of ", x, " into ", sizes);
    if (size != rest) left -= *size;
  }
  require(rest != sizes.end() || left == 0, "cannot split axis ", axis, " of ", x, " into ", sizes);
  if (rest != sizes.end()) *rest = left;
  Tensors parts;
  for (int64_t start = 0; const int64_t size : sizes) {
    parts.push_back(math::sliceAlong(x, axis, std::exchange(start, start + size), size));
  }
  return parts;
}

Kernel split(OpView& op) {
  verifyCount(op, "num_splits", op.resultCount());
  return [count = op.attr<int64_t>("num_splits")](const Tensor& dimension, const Tensor& x) {
    const int64_t axis = soleAxis(dimension, x.rank());
    return splitInto(x, Ints(count, x.dim(axis) / count), axis);
  };
}

Kernel splitV(OpView& op) {
  verifyCount(op, "num_splits", op.resultCount());
  return [count = op.resultCount()](const Tensor& x, const Ints& sizes, const Tensor& axis) {
    require(sizes.size() == count, "needs ", counted(count, "size"), ", got ", sizes);
    return splitInto(x, sizes, soleAxis(axis, x.rank()));
  };
}

Tensor slice(const Tensor& x, const Ints& starts, const Ints& wanted) {
  require(std::ssize(starts) == x.rank() && wanted.size() == starts.size(), "cannot slice ", x, " at ", starts, " by ",
          wanted);
  Shape sizes = wanted;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (sizes[axis] == -1) sizes[axis] = x.dim(axis) - starts[axis];
  }
  return math::slice(x, starts, sizes);
}

Kernel stridedSlice(OpView& op) {
  const math::SliceMasks masks{op.attr("begin_mask", 0), op.attr("end_mask", 0), op.attr("ellipsis_mask", 0),
                               op.attr("new_axis_mask", 0), op.attr("shrink_axis_mask", 0)};
  return [masks, relative = op.attr("offset", false)](const Tensor& x, const Ints& firsts, const Ints& limits,
                                                      const Ints& strides) {
    Ints begin = firsts;
    Ints end = limits;
    // Unlike in TensorFlow, the begin mask applies to a single index too.
    for (size_t entry = 0; entry < std::min<size_t>(begin.size(), 63); ++entry) {
      if ((((masks.begin & masks.shrinkAxis) >> entry) & 1) != 0) begin[entry] = 0;
    }
    if (relative && masks.ellipsis + masks.newAxis != 0) unsupported("offsets together with an ellipsis or new axes");
    // An offset counts from where the slice really starts.
    const Ints starts = relative ? math::StridedSlice(x.shape(), begin, end, strides, masks).starts : Ints();
    for (size_t axis = 0; relative && axis < end.size(); ++axis) end[axis] += starts[axis];
    return math::StridedSlice(x.shape(), begin, end, strides, masks).read(x);
  };
}

// The start is moved as far as it takes for the update to fit.
Tensor dynamicUpdateSlice(Tensor x, const Tensor& update, const Ints& wanted) {
  require(update.rank() == x.rank() && std::ssize(wanted) == x.rank(), "cannot write ", update, " into ", x, " at ",
          wanted);
  Ints starts = wanted;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    starts[axis] = std::max<int64_t>(std::min(starts[axis], x.dim(axis) - update.dim(axis)), 0);
  }
  return math::updateSlice(std::move(x), update, starts);
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflSlicing(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.concatenation", concatenation, Flow::movement);
  addOnStorage(ops, "tfl.dynamic_update_slice", dynamicUpdateSlice, moves({0, 1}) | indexedBy({2}) | Fact::sliceUpdate);
  addOnStorage(ops, "tfl.pack", pack, Flow::movement);
  addOnStorage(ops, "tfl.slice", slice, moves({0}) | indexedBy({1}) | Fact::slice);
  addOnStorage(ops, "tfl.split", split, moves({1}));
  addOnStorage(ops, "tfl.split_v", splitV, moves({0}));
  addOnStorage(ops, "tfl.strided_slice", stridedSlice, moves({0}));
  addOnStorage(ops, "tfl.unpack", unpack, moves({0}));
}

}  // namespace assay
