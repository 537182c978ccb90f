// Making tensors and changing their shapes: constants, iota, broadcasts, reshapes and transposes.
#include <algorithm>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace hlo {
namespace {

Kernel constant(OpView& op) {
  const ElementType element = op.resultType().element;
  Tensor value = op.attr<Tensor>("value");
  if (element.is(kQuantized) && value.type() == element.storageType()) value = value.retyped(element);
  staticResultShape(op);
  const Kernel kernel = giving(op, value);
  constrained(op, [&](const TensorTypes& /*in*/) { return TensorTypes{typeOf(value)}; }, kernel, Granularity::perAxis);
  return kernel;
}

// The declared shape of the result, of which one dimension may be dynamic if it has a bound.
Shape declaredShape(const OpView& op) {
  const Type& type = op.resultType();
  if (!type.shape || std::ranges::count(*type.shape, kDynamic) != 1) return staticResultShape(op);
  const size_t axis = std::ranges::find(*type.shape, kDynamic) - type.shape->begin();
  verify(axis < type.bounds.size() && type.bounds[axis] != kDynamic, "the dynamic dimension of ", type,
         " needs a bound");
  return *type.shape;
}

// A dynamic dimension that nothing else decides is as large as its bound.
Shape filledFromBounds(Shape shape, const Type& type) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == kDynamic) shape[axis] = type.bounds[axis];
  }
  return shape;
}

Tensor iotaOf(ElementType type, const Shape& shape, int64_t axis) {
  if (elementCount(shape) == 0) return {type, shape};
  Tensor counts = Tensor::uninitialized(dtype::i64, {shape[axis]});
  for (int64_t next = 0; int64_t& count : counts.mutableElements<int64_t>()) count = next++;
  return math::broadcastInAxes(convertValues(counts, type), shape, {axis});
}

Kernel iota(OpView& op) {
  const auto axis = op.attr<int64_t>("iota_dimension");
  const Shape shape = filledFromBounds(declaredShape(op), op.resultType());
  verifyAxis(axis, std::ssize(shape), "iota_dimension");
  return [=, type = op.resultType().element] { return iotaOf(type, shape, axis); };
}

Kernel dynamicIota(OpView& op) {
  const auto axis = op.attr<int64_t>("iota_dimension");
  const ElementType type = op.resultType().element;
  const auto rule = [=](const TensorTypes& in) {
    const Shape shape = outputShape(in[0]);
    verifyAxis(axis, std::ssize(shape), "iota_dimension");
    return TensorTypes{{type, shape}};
  };
  return constrainedByValues(op, rule, [=](const Ints& shape) { return iotaOf(type, shape, axis); });
}

// Moving elements leaves each with its scale and zero point. `movedAxis` says where a quantized axis ends up.
void verifyKeepsQuantization(ElementType from, ElementType to, const std::function<int64_t(int64_t)>& movedAxis,
                             bool mayRescale = false) {
  verifyCompatibleElements(from, to, "the operand and the result");
  if (!from.is(kQuantized)) return;
  const Quantization& before = from.quantization();
  const Quantization& after = to.quantization();
  verify(before.axis.has_value() == after.axis.has_value(), "only one of ", from, " and ", to,
         " is quantized per axis");
  verify(!before.axis || after.axis == movedAxis(*before.axis), "the quantized axis of ", from,
         " does not become that of ", to);
  if (mayRescale && before.scales.size() > 1) return;
  bool kept = before.scales.size() == 1 || before.scales.size() == after.scales.size();
  for (size_t i = 0; kept && i < after.scales.size(); ++i) {
    const size_t source = i % before.scales.size();
    kept = before.scales[source] == after.scales[i] && before.zeroPoints[source] == after.zeroPoints[i];
  }
  verify(kept, "the result ", to, " must have the scales and zero points of the operand, ", from);
}

TensorTypes broadcastRule(const TensorType& x, const TensorType& result, const Ints& axes) {
  verifyLength(axes, x.rank(), "broadcast_dimensions");
  math::requireDistinctAxes(axes, result.rank(), "broadcast_dimensions");
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    verify(x.shape[axis] == 1 || compatibleSizes(x.shape[axis], result.shape[axes[axis]]), "axis ", axis, " of ", x,
           " cannot be broadcast to axis ", axes[axis], " of ", result);
  }
  // The specification ties the scales only where the quantized axis expands. Otherwise the stored integers are kept.
  verifyKeepsQuantization(x.element, result.element, [&](int64_t axis) { return axes[axis]; }, true);
  return {result};
}

Kernel broadcastInDim(OpView& op) {
  const auto axes = op.attr<Ints>("broadcast_dimensions");
  const Type* type = &op.resultType();
  const TensorType result{type->element, declaredShape(op)};
  const Kernel kernel = [=](const Tensor& x) {
    Shape shape = result.shape;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (shape[axes[axis]] == kDynamic) shape[axes[axis]] = x.shape()[axis];
    }
    return math::broadcastInAxes(x, filledFromBounds(std::move(shape), *type), axes).retyped(result.element);
  };
  declareBroadcast(op, axes);
  return constrained(
      op, [=](const TensorTypes& in) { return broadcastRule(in[0], result, axes); }, kernel, Granularity::perAxis);
}

Kernel dynamicBroadcastInDim(OpView& op) {
  const auto axes = op.attr<Ints>("broadcast_dimensions");
  Ints hinted = op.attr<Ints>("known_expanding_dimensions", {});
  for (const int64_t axis : op.attr<Ints>("known_nonexpanding_dimensions", {})) hinted.push_back(axis);
  const Type* type = &op.resultType();
  const auto rule = [=](const TensorTypes& in) {
    math::requireDistinctAxes(hinted, in[0].rank(), "the axes known to expand or not");
    if (type->shape) broadcastRule(in[0], {type->element, *type->shape}, axes);
    return broadcastRule(in[0], {type->element, outputShape(in[1])}, axes);
  };
  const Kernel kernel = [=](const Tensor& x, const Ints& shape) {
    return math::broadcastInAxes(x, shape, axes).retyped(type->element);
  };
  return constrainedByValues(op, rule, kernel, Granularity::perAxis);
}

// Adds leading axes.
Kernel broadcast(OpView& op) {
  const auto sizes = op.attr<Ints>("broadcast_sizes");
  const auto shapeOf = [=](const Shape& operand) {
    elementCount(sizes);
    Shape shape = sizes;
    shape.insert(shape.end(), operand.begin(), operand.end());
    return shape;
  };
  return constrained(
      op, [=](const TensorTypes& in) { return TensorTypes{{in[0].element, shapeOf(in[0].shape)}}; },
      moving(op, [=](const Tensor& x) { return math::broadcastTo(x, shapeOf(x.shape())); }));
}

TensorTypes reshapeRule(const TensorType& x, const TensorType& result) {
  const bool known = isStatic(x.shape) && isStatic(result.shape);
  verify(!known || elementCount(x.shape) == elementCount(result.shape), "cannot reshape ", x, " to ", result);
  verifyKeepsQuantization(x.element, result.element, [&](int64_t axis) {
    const int64_t target = *result.element.quantization().axis;
    if (!known) return target;
    const math::AxisSplit before(x.shape, axis);
    const math::AxisSplit after(result.shape, target);
    return before.outer == after.outer && before.length == after.length ? target : -1;
  });
  return {result};
}

Kernel reshape(OpView& op) {
  const TensorType result{op.resultType().element, declaredShape(op)};
  const Kernel kernel = [=](const Tensor& x) {
    Shape shape = result.shape;
    if (const auto open = std::ranges::find(shape, kDynamic); open != shape.end()) {
      *open = 1;
      *open = x.size() / std::max<int64_t>(elementCount(shape), 1);
    }
    return x.reshaped(std::move(shape)).retyped(result.element);
  };
  return constrained(
      op, [=](const TensorTypes& in) { return reshapeRule(in[0], result); }, kernel, Granularity::perAxis);
}

Kernel dynamicReshape(OpView& op) {
  const Type* type = &op.resultType();
  const auto rule = [=](const TensorTypes& in) {
    if (type->shape) reshapeRule(in[0], {type->element, *type->shape});
    return reshapeRule(in[0], {type->element, outputShape(in[1])});
  };
  const Kernel kernel = [=](const Tensor& x, const Ints& shape) { return x.reshaped(shape).retyped(type->element); };
  return constrainedByValues(op, rule, kernel, Granularity::perAxis);
}

Kernel transpose(OpView& op) {
  const auto permutation = op.attr<Ints>("permutation");
  const ElementType type = op.resultType().element;
  const auto rule = [=](const TensorTypes& in) {
    math::requirePermutation(permutation, in[0].rank());
    verifyKeepsQuantization(in[0].element, type,
                            [&](int64_t axis) { return std::ranges::find(permutation, axis) - permutation.begin(); });
    return TensorTypes{{type, math::pick(in[0].shape, permutation)}};
  };
  return constrained(
      op, rule, [=](const Tensor& x) { return math::transpose(x, permutation).retyped(type); }, Granularity::perAxis);
}

// Reads the operand's memory under another shape. A layout lists the axes from the fastest to the slowest.
Kernel bitcast(OpView& op) {
  const TensorType result{op.resultType().element, staticResultShape(op)};
  const auto slowestFirst = [&](std::string_view name, int64_t rank) {
    Ints order = op.attr<Ints>(name, {});
    std::ranges::reverse(order);
    return order.empty() ? math::sequence(rank) : order;
  };
  const Ints source = slowestFirst("source_layout", std::ssize(op.operandType(0).shape.value_or(Shape())));
  const Ints target = slowestFirst("result_layout", result.rank());
  const auto rule = [=](const TensorTypes& in) {
    math::requirePermutation(source, in[0].rank());
    math::requirePermutation(target, result.rank());
    if (in[0].element.bits() != result.element.bits() || result.element.bits() < 8) {
      unsupported("cannot read ", in[0].element, " as ", result.element);
    }
    return reshapeRule({result.element, in[0].shape}, result);
  };
  return constrained(op, rule, [=](const Tensor& x) {
    const Tensor stored = math::transpose(x, source).reshaped(math::pick(result.shape, target));
    return math::broadcastInAxes(stored, result.shape, target).retyped(result.element);
  });
}

Kernel getDimensionSize(OpView& op) {
  const auto axis = op.attr<int64_t>("dimension");
  const auto rule = [=](const TensorTypes& in) {
    verifyAxis(axis, in[0].rank(), "dimension");
    return TensorTypes{{dtype::i32, {}}};
  };
  return constrained(
      op, rule, [=](const Tensor& x) { return fromScalar(dtype::i32, x.dim(axis)); }, Granularity::perAxis);
}

// A value holds only the elements inside its sizes, so those that growing it uncovers are unspecified.
Kernel setDimensionSize(OpView& op) {
  const auto axis = op.attr<int64_t>("dimension");
  const Type* declared = &op.operandType(0);
  const auto rule = [=](const TensorTypes& in) {
    verifyAxis(axis, in[0].rank(), "dimension");
    verify(in[1].element == dtype::i32 && in[1].rank() == 0, "the size must be a tensor<i32>, got ", in[1]);
    TensorType result = in[0];
    result.shape[axis] = kDynamic;
    return TensorTypes{result};
  };
  const Kernel kernel = [=](const Tensor& x, int64_t size) {
    const int64_t bound = axis < std::ssize(declared->bounds) ? declared->bounds[axis] : kDynamic;
    const int64_t room = std::max(bound, x.dim(axis));
    require(size >= 0 && size <= room, "the size ", size, " is not in [0, ", room, "]");
    Ints added(x.rank());
    added[axis] = size - x.dim(axis);
    Tensor result = math::pad(x, Tensor(x.type()), Ints(x.rank()), added);
    if (added[axis] > 0)
      addMask(result, math::pad(maskOf(x), fromScalar(dtype::u8, static_cast<int>(Mark::free)), Ints(x.rank()), added));
    return result;
  };
  return constrained(op, rule, moving(op, kernel));
}

}  // namespace

}  // namespace hlo

void addHloShapes(Registry& ops) {
  using namespace hlo;
  constexpr OpTraits kAny{.types = kTensorElements};
  add(ops, "constant", constant, Fact::constant);
  add(ops, "iota", iota, Fact::shapeFromType);
  add(ops, "dynamic_iota", dynamicIota, {.types = kInteger});
  add(ops, "broadcast", broadcast, kAny, moves({0}));
  add(ops, "broadcast_in_dim", broadcastInDim, kAny, moves({0}) | Fact::shapeFromType);
  add(ops, "dynamic_broadcast_in_dim", dynamicBroadcastInDim, kAny, moves({0}));
  add(ops, "reshape", reshape, kAny, moves({0}) | Fact::reshape | Fact::shapeFromType);
  add(ops, "dynamic_reshape", dynamicReshape, kAny, moves({0}) | Fact::reshape);
  add(ops, "transpose", transpose, kAny, moves({0}));
  add(ops, "get_dimension_size", getDimensionSize, kAny, measures({0}));
  add(ops, "set_dimension_size", setDimensionSize, kAny, moves({0}));
  ops.add("mhlo.bitcast", bitcast, kAny, moves({0}));
}

}  // namespace assay
