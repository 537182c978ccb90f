// Cutting, joining, padding and reversing tensors.
#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"

namespace assay {
namespace hlo {
namespace {

Shape slicedShape(const TensorType& x, const Ints& starts, const Ints& limits, const Ints& strides) {
  verifyLength(starts, x.rank(), "start_indices");
  verifyLength(limits, x.rank(), "limit_indices");
  verifyLength(strides, x.rank(), "strides");
  verifyPositive(strides, "strides");
  Shape shape(x.rank());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    verify(starts[axis] >= 0 && starts[axis] <= limits[axis] &&
               (x.shape[axis] == kDynamic || limits[axis] <= x.shape[axis]),
           "the range ", starts[axis], ":", limits[axis], " does not lie on axis ", axis, " of ", x);
    const int64_t span = limits[axis] - starts[axis];
    shape[axis] = span == 0 ? 0 : (span - 1) / strides[axis] + 1;
  }
  return shape;
}

Kernel slice(OpView& op) {
  const auto starts = op.attr<Ints>("start_indices");
  const auto limits = op.attr<Ints>("limit_indices");
  const auto strides = op.attr<Ints>("strides");
  const auto rule = [=](const TensorTypes& in) {
    return TensorTypes{{in[0].element, slicedShape(in[0], starts, limits, strides)}};
  };
  const Kernel kernel = [=](const Tensor& x) {
    return math::slice(x, starts, slicedShape(typeOf(x), starts, limits, strides), strides);
  };
  return constrained(op, rule, moving(op, kernel));
}

// JAX prints a dynamic_slice of symbolic sizes this way and counts on its clamping, so unit strides clamp the start.
Kernel realDynamicSlice(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    for (const TensorType& indices : std::span(in).subspan(1)) knownIntegers(indices, in[0].rank(), "the indices");
    return TensorTypes{{in[0].element, Shape(in[0].rank(), kDynamic)}};
  };
  const Kernel kernel = [](const Tensor& x, const Ints& starts, const Ints& limits, const Ints& strides) {
    Shape sizes(x.rank());
    Ints from = starts;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      require(strides[axis] > 0 && starts[axis] <= limits[axis], "there is no range ", starts[axis], ":", limits[axis],
              ":", strides[axis]);
      const int64_t span = checkedAdd(limits[axis], checkedMultiply(starts[axis], -1));
      sizes[axis] = span == 0 ? 0 : (span - 1) / strides[axis] + 1;
      if (strides[axis] == 1) from[axis] = std::max<int64_t>(std::min(starts[axis], x.shape()[axis] - span), 0);
    }
    return math::slice(x, from, sizes, strides);
  };
  return constrained(op, rule, moving(op, kernel));
}

// There is one scalar for each axis of `x`, and a slice of these sizes fits into it.
void verifyDynamicSlice(const TensorType& x, std::span<const TensorType> starts, const Shape& sizes) {
  verify(std::ssize(starts) == x.rank(), x, " needs ", x.rank(), " start indices, got ", starts.size());
  for (const TensorType& start : starts) {
    verifyRank(start, 0, "a start index");
    verifyElements(start, kInteger, "a start index");
    verifyCompatibleElements(starts[0].element, start.element, "the start indices");
  }
  verifyLength(sizes, x.rank(), "the slice's sizes");
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    verify(x.shape[axis] == kDynamic || sizes[axis] <= x.shape[axis], "a slice of sizes ", sizes, " does not fit into ",
           x);
  }
}

Ints clampedStarts(const Tensor& x, const Tensors& starts, const Shape& sizes) {
  Ints clamped(starts.size());
  for (size_t axis = 0; axis < starts.size(); ++axis) {
    clamped[axis] = std::clamp<int64_t>(scalarInteger(starts[axis]), 0, x.shape()[axis] - sizes[axis]);
  }
  return clamped;
}

Kernel dynamicSlice(OpView& op) {
  const auto sizes = op.attr<Ints>("slice_sizes");
  const auto rule = [=](const TensorTypes& in) {
    elementCount(sizes);
    verifyDynamicSlice(in[0], std::span(in).subspan(1), sizes);
    return TensorTypes{{in[0].element, sizes}};
  };
  const Kernel kernel = [=](const Tensor& x, const Tensors& starts) {
    return math::slice(x, clampedStarts(x, starts, sizes), sizes);
  };
  return constrained(op, rule, moving(op, kernel));
}

Kernel dynamicUpdateSlice(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    verifyCompatibleElements(in[0].element, in[1].element, "the operand and the update");
    verifyDynamicSlice(in[0], std::span(in).subspan(2), in[1].shape);
    return TensorTypes{in[0]};
  };
  const Kernel kernel = [](Tensor x, const Tensor& update, const Tensors& starts) {
    const Ints clamped = clampedStarts(x, starts, update.shape());
    return math::updateSlice(std::move(x), update, clamped);
  };
  return constrained(op, rule, moving(op, kernel));
}

Kernel concatenate(OpView& op) {
  const auto axis = op.attr<int64_t>("dimension");
  const auto rule = [=](TensorTypes in) {
    int64_t length = 0;
    for (TensorType& part : in) {
      verifyAxis(axis, part.rank(), "dimension");
      verifyCompatibleElements(in[0].element, part.element, "the operands");
      const int64_t added = std::exchange(part.shape[axis], kDynamic);
      length = length == kDynamic || added == kDynamic ? kDynamic : checkedAdd(length, added);
    }
    Shape shape = mergeShapes(in, "apart from the joined axis, the operands");
    shape[axis] = length;
    return TensorTypes{{in[0].element, shape}};
  };
  return constrained(op, rule, moving(op, [=](const Tensors& parts) { return math::concatenate(parts, axis); }));
}

TensorType paddedType(const TensorTypes& in, const Ints& low, const Ints& high, const Ints& interior) {
  TensorType result = in[0];
  verifyRank(in[1], 0, "the padding value");
  verifyCompatibleElements(result.element, in[1].element, "the operand and the padding value");
  verifyLength(low, result.rank(), "edge_padding_low");
  verifyLength(high, result.rank(), "edge_padding_high");
  verifyLength(interior, result.rank(), "interior_padding");
  for (size_t axis = 0; axis < low.size(); ++axis) {
    verify(interior[axis] >= 0, "interior_padding ", interior, " cannot be negative");
    int64_t& size = result.shape[axis];
    if (size == kDynamic) continue;
    size = checkedAdd(size, checkedMultiply(std::max<int64_t>(size - 1, 0), interior[axis]));
    size = checkedAdd(size, checkedAdd(low[axis], high[axis]));
    verify(size >= 0, "the padding removes more than axis ", axis, " of ", in[0], " has");
  }
  return result;
}

Kernel pad(OpView& op) {
  const auto low = op.attr<Ints>("edge_padding_low");
  const auto high = op.attr<Ints>("edge_padding_high");
  const auto interior = op.attr<Ints>("interior_padding");
  return constrained(
      op, [=](const TensorTypes& in) { return TensorTypes{paddedType(in, low, high, interior)}; },
      moving(op, [=](const Tensor& x, const Tensor& value) { return math::pad(x, value, low, high, interior); }));
}

Kernel dynamicPad(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    const int64_t rank = in[0].rank();
    const std::optional<Ints> low = knownIntegers(in[2], rank, "edge_padding_low");
    const std::optional<Ints> high = knownIntegers(in[3], rank, "edge_padding_high");
    const std::optional<Ints> interior = knownIntegers(in[4], rank, "interior_padding");
    if (low && high && interior) return TensorTypes{paddedType(in, *low, *high, *interior)};
    const Ints zeros(rank);
    return TensorTypes{{paddedType(in, zeros, zeros, interior.value_or(zeros)).element, Shape(rank, kDynamic)}};
  };
  return constrainedByValues(op, rule, moving(op, math::pad));
}

Kernel reverse(OpView& op) {
  const auto axes = op.attr<Ints>("dimensions");
  const auto rule = [=](const TensorTypes& in) {
    math::requireDistinctAxes(axes, in[0].rank(), "dimensions");
    return in;
  };
  return constrained(op, rule, moving(op, [=](const Tensor& x) { return math::reverse(x, axes); }));
}

}  // namespace

}  // namespace hlo

void addHloSlicing(Registry& ops) {
  using namespace hlo;
  constexpr OpTraits kAny{.types = kTensorElements};
  add(ops, "slice", slice, kAny, moves({0}) | Fact::slice);
  add(ops, "real_dynamic_slice", realDynamicSlice, kAny, moves({0}));
  add(ops, "dynamic_slice", dynamicSlice, kAny, moves({0}) | indexedBy(OperandSet::from(1)) | Fact::slice);
  add(ops, "dynamic_update_slice", dynamicUpdateSlice, kAny,
      moves({0, 1}) | indexedBy(OperandSet::from(2)) | Fact::sliceUpdate);
  add(ops, "concatenate", concatenate, kAny, Flow::movement);
  add(ops, "pad", pad, kAny, moves({0, 1}) | Fact::pad);
  add(ops, "dynamic_pad", dynamicPad, kAny, moves({0, 1}));
  add(ops, "reverse", reverse, kAny, moves({0}));
}

}  // namespace assay
