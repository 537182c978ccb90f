// The `shape` dialect. A shape is a vector of indices, a size an index and a witness a boolean. An op that would give
// the invalid shape or size, and a constraint that does not hold, raise an error.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"

namespace assay {
namespace {

Tensor shapeValue(const Shape& shape) { return fromVector(dtype::index, shape); }
Tensor sizeValue(int64_t size) { return fromScalar(dtype::index, size); }

Tensor same(Tensor value) { return value; }

Kernel constantShape(OpView& op) {
  return [shape = shapeValue(op.attr<Ints>("shape"))] { return shape; };
}

Kernel constantSize(OpView& op) {
  return [size = sizeValue(op.attr<int64_t>("value"))] { return size; };
}

Kernel constantWitness(OpView& op) {
  return [witness = Tensor::scalar(op.attr<bool>("passing"))] { return witness; };
}

Tensor valueAsShape(const Ints& extents) {
  require(std::ranges::all_of(extents, [](int64_t extent) { return extent >= 0; }), extents, " is not a shape");
  return shapeValue(extents);
}

Tensor fromExtents(const Tensors& extents) {
  Shape shape;
  for (const Tensor& extent : extents) shape.push_back(scalarInteger(extent));
  return shapeValue(shape);
}

Tensor extent(const Ints& shape, int64_t axis) {
  require(axis >= 0 && axis < std::ssize(shape), "the shape ", shape, " has no axis ", axis);
  return sizeValue(shape[axis]);
}

Tensor concatenate(const Tensor& head, const Tensor& tail) { return math::concatenate(Tensors{head, tail}, 0); }

Tensors splitAt(const Ints& shape, int64_t index) {
  require(index >= -std::ssize(shape) && index <= std::ssize(shape), "cannot split ", shape, " at ", index);
  const auto middle = (index < 0 ? shape.end() : shape.begin()) + index;
  return {shapeValue({shape.begin(), middle}), shapeValue({middle, shape.end()})};
}

Tensor divide(int64_t x, int64_t y) {
  require(y != 0, "integer division by zero");
  return sizeValue(math::floorQuotient(x, y));
}

// Of two sizes, or of two shapes extent by extent.
template <int64_t (*Choose)(int64_t, int64_t)>
Tensor extremum(const Tensor& x, const Tensor& y) {
  require(x.shape() == y.shape(), "the shapes ", integers(x), " and ", integers(y), " differ in rank");
  Ints values = integers(x);
  std::ranges::transform(values, integers(y), values.begin(), Choose);
  return fromVector(dtype::index, x.shape(), values);
}

std::optional<Shape> broadcastOfAll(const Tensors& shapes) {
  std::optional<Shape> result = Shape();
  for (const Tensor& shape : shapes) {
    if (result) result = math::broadcastShapeIfAny(*result, integerList(shape));
  }
  return result;
}

bool areBroadcastable(const Tensors& shapes) { return broadcastOfAll(shapes).has_value(); }

bool areEqual(const Tensors& shapes) {
  return std::ranges::all_of(shapes, [&](const Tensor& shape) { return integers(shape) == integers(shapes[0]); });
}

// `reason` is the op's own `error` attribute, if it has one.
[[noreturn]] void refuseShapes(const Tensors& shapes, const char* problem, const std::string& reason = "") {
  std::string list;
  for (const Tensor& shape : shapes) list += concat(list.empty() ? "" : ", ", integers(shape));
  fail(reason, reason.empty() ? "" : ": ", list, " ", problem);
}

Kernel broadcast(OpView& op) {
  return [reason = op.attr("error", "")](const Tensors& shapes) {
    const std::optional<Shape> result = broadcastOfAll(shapes);
    if (!result) refuseShapes(shapes, "do not broadcast together", reason);
    return shapeValue(*result);
  };
}

Kernel meet(OpView& op) {
  return [reason = op.attr("error", "")](const Tensor& x, const Tensor& y) {
    if (!areEqual({x, y})) refuseShapes({x, y}, "are not equal", reason);
    return x;
  };
}

Tensor constrainBroadcastable(const Tensors& shapes) {
  if (!areBroadcastable(shapes)) refuseShapes(shapes, "do not broadcast together");
  return Tensor::scalar(true);
}

Tensor constrainEqual(const Tensors& shapes) {
  if (!areEqual(shapes)) refuseShapes(shapes, "are not equal");
  return Tensor::scalar(true);
}

Kernel constrain(OpView& op) {
  return [message = op.attr<std::string>("msg")](bool holds) {
    require(holds, "a requirement does not hold: ", message);
    return Tensor::scalar(true);
  };
}

// Any of its operands will do, so where they differ the result is unspecified.
Tensor any(Tensors shapes) {
  verify(!shapes.empty(), "needs at least one shape");
  if (!areEqual(shapes)) shapes[0].markUnspecified();
  return shapes[0];
}

Tensor assumingAll(const Tensors& witnesses) { return Tensor::scalar(std::ranges::all_of(witnesses, scalarBoolean)); }

Kernel assuming(OpView& op) {
  return [body = op.region(0)](Context& context, bool witness) {
    require(witness, "the assumption does not hold");
    return body(context, {});
  };
}

// The body takes an axis, its extent and the accumulators.
Kernel reduce(OpView& op) {
  const Routine body = op.region(0);
  body.verifySignature("the body", op.resultCount() + 2, op.resultCount());
  return [body](Context& context, const Ints& shape, Tensors state) {
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      state.insert(state.begin(), {sizeValue(axis), sizeValue(shape[axis])});
      state = body(context, std::move(state));
    }
    return state;
  };
}

Tensor debugPrint(Context& context, const Tensor& value) {
  context.print(value.rank() == 0 ? concat(scalarInteger(value), "\n") : concat(integers(value), "\n"));
  return value;
}

}  // namespace

void addUpstreamShape(Registry& ops) {
  constexpr OpTraits kOnIndices{.types = kSigned};
  ops.add("shape.add", [](int64_t x, int64_t y) { return sizeValue(x + y); }, kOnIndices);
  ops.add("shape.any", any, kOnIndices);
  ops.add("shape.assuming", assuming, Flow::forwarding | Fact::wrapper);
  ops.add("shape.assuming_all", assumingAll);
  ops.addTerminator("shape.assuming_yield");
  ops.add("shape.broadcast", broadcast, kOnIndices);
  ops.add("shape.concat", concatenate, kOnIndices);
  ops.add("shape.const_shape", constantShape, Fact::constant);
  ops.add("shape.const_size", constantSize, Fact::constant);
  ops.add("shape.const_witness", constantWitness, Fact::constant);
  ops.add("shape.cstr_broadcastable", constrainBroadcastable, kOnIndices, Fact::effects);
  ops.add("shape.cstr_eq", constrainEqual, kOnIndices, Fact::effects);
  ops.add("shape.cstr_require", constrain, Fact::effects);
  ops.add("shape.debug_print", debugPrint, kOnIndices, Fact::effects);
  ops.add("shape.dim", [](const Tensor& x, int64_t axis) { return extent(x.shape(), axis); }, measures({0}));
  ops.add("shape.div", divide, kOnIndices);
  ops.add("shape.from_extent_tensor", same, kOnIndices);
  ops.add("shape.from_extents", fromExtents, kOnIndices);
  ops.add("shape.get_extent", extent, kOnIndices);
  ops.add("shape.index_to_size", same, kOnIndices);
  ops.add(
      "shape.is_broadcastable", [](const Tensors& all) { return Tensor::scalar(areBroadcastable(all)); }, kOnIndices);
  ops.add("shape.max", extremum<math::maximum>, kOnIndices);
  ops.add("shape.meet", meet, kOnIndices);
  ops.add("shape.min", extremum<math::minimum>, kOnIndices);
  ops.add("shape.mul", [](int64_t x, int64_t y) { return sizeValue(x * y); }, kOnIndices);
  ops.add("shape.num_elements", [](const Ints& shape) { return sizeValue(elementCount(shape)); }, kOnIndices);
  ops.add("shape.rank", [](const Ints& shape) { return sizeValue(std::ssize(shape)); }, kOnIndices);
  ops.add("shape.reduce", reduce, kOnIndices);
  ops.add("shape.shape_eq", [](const Tensors& shapes) { return Tensor::scalar(areEqual(shapes)); }, kOnIndices);
  ops.add("shape.shape_of", [](const Tensor& x) { return shapeValue(x.shape()); }, measures({0}));
  ops.add("shape.size_to_index", same, kOnIndices);
  ops.add("shape.split_at", splitAt, kOnIndices);
  ops.add("shape.to_extent_tensor", same, kOnIndices);
  ops.add("shape.value_as_shape", valueAsShape, {.types = kInteger});
  ops.addTerminator("shape.yield");
}

}  // namespace assay
