// Steps of `tosa`.
#include <algorithm>
#include <cmath>

#include "harness/fuzz/upstream/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace upstream {
namespace {

Value shapeOf(Draft& draft, const Ints& numbers) {
  const int64_t count = std::ssize(numbers);
  const Value like{.declared = ir::TypeSketch{.ofDialect = {{"tosa.shape", count}}}};
  return draft.emit("tosa.const_shape", {}, like, {{"values", fromVector(dtype::index, {count}, numbers)}});
}

Value one(Draft& draft, ElementType type, int64_t number) {
  return draft.constantOf(fromVector(type, {1}, Ints{number}));
}

// Only integers of 8 bits may have another than 0.
Value zeroPoint(Draft& draft, ElementType type) {
  return one(draft, type,
             type == dtype::i8 && draft.random().chance(0.5) ? draft.random().pick({-128, -3, 5, 127}) : 0);
}

ir::NamedAttribute axisOf(int64_t axis) { return {"axis", ir::Integer{axis, dtype::i32}}; }

ir::NamedAttribute nanMode(Draft& draft, const Value& x) {
  return {"nan_mode",
          ir::Keyword{"tosa.nan_mode", x.element.is(kReal) && draft.random().chance(0.3) ? "IGNORE" : "PROPAGATE"}};
}

Value broadcasting(Draft& draft, const Value& x) {
  Shape shape = x.shape;
  const double ones = draft.random().pick({0.0, 0.0, 0.5, 1.0});
  for (int64_t& extent : shape) extent = draft.random().chance(ones) ? 1 : extent;
  return draft.partner(x.withShape(shape));
}

Values pairWith(Draft& draft, const Value& x) {
  Values operands{x, broadcasting(draft, x)};
  if (draft.random().chance(0.3)) std::swap(operands[0], operands[1]);
  return operands;
}

Value withRank(Draft& draft, const Value& x, int64_t rank) {
  if (x.rank() == rank) return x;
  const Shape shape = regrouped(draft.random(), x.shape, rank);
  return draft.emit("tosa.reshape", {x, shapeOf(draft, shape)}, x.withShape(shape));
}

Value unary(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (x.element.is(kBoolean)) return draft.emit("tosa.logical_not", {x}, x);
  if (random.chance(0.25))
    return draft.emit("tosa.negate", {x, zeroPoint(draft, x.element), zeroPoint(draft, x.element)}, x);
  if (x.element.is(kInteger))
    return draft.emit(
        x.element == dtype::i32 ? random.pick({"tosa.abs", "tosa.clz", "tosa.bitwise_not"}) : "tosa.bitwise_not", {x},
        x);
  return draft.emit(concat("tosa.", random.pick({"abs", "ceil", "floor", "exp", "log", "reciprocal", "rsqrt", "sigmoid",
                                                 "tanh", "erf", "sin", "cos"})),
                    {x}, x);
}

Value binary(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Values operands = pairWith(draft, x);
  if (x.element.is(kBoolean))
    return draft.emit(random.pick({"tosa.logical_and", "tosa.logical_or", "tosa.logical_xor"}), operands, x);
  if (random.chance(0.2)) {
    const Value shift = one(draft, dtype::i8, x.element == dtype::i32 ? random.pick({0, 0, 1, 3, 31}) : 0);
    return draft.emit("tosa.mul", followedBy(operands, {shift}), x.element.is(kReal) ? x : x.withElement(dtype::i32));
  }
  if (x.element.is(kInteger) && random.chance(0.1))
    return draft.emit("tosa.arithmetic_right_shift", operands, x, {{"round", random.chance(0.5)}});
  if (x.element.is(kInteger) && (x.element != dtype::i32 || random.chance(0.25)))
    return draft.emit(concat("tosa.", random.pick({"bitwise_and", "bitwise_or", "bitwise_xor", "logical_left_shift",
                                                   "logical_right_shift"})),
                      operands, x);
  if (random.chance(0.3))
    return draft.emit(random.pick({"tosa.maximum", "tosa.minimum"}), operands, x, {nanMode(draft, x)});
  return draft.emit(random.pick({"tosa.add", "tosa.sub", x.element.is(kReal) ? "tosa.pow" : "tosa.intdiv"}), operands,
                    x);
}

Value chosen(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Value condition = x.withElement(dtype::i1);
  const bool compares = (x.element.is(kReal) || x.element == dtype::i32) && random.chance(0.7);
  condition = compares ? draft.emit(random.pick({"tosa.equal", "tosa.greater", "tosa.greater_equal"}),
                                    pairWith(draft, x), condition)
                       : broadcasting(draft, condition);
  if (random.chance(0.2)) condition = unary(draft, condition);
  return draft.emit("tosa.select", followedBy({condition}, pairWith(draft, x)), x);
}

Value clamped(Draft& draft, const Value& x) {
  need(x.element.is(kNumeric) && x.element != dtype::i32);
  Random& random = draft.random();
  const auto bound = [&](double number) {
    return ir::Typed{fromScalar(x.element, number), scalarOf(x.element).type()};
  };
  const double most = x.element.is(kReal) ? HUGE_VAL : static_cast<double>(x.element.highestInteger());
  Value y = x;
  for (int64_t more = random.between(1, 2); more > 0; --more) {
    const auto low = static_cast<double>(random.between(-4, 3));
    y = draft.emit("tosa.clamp", {y}, x,
                   {{"min_val", bound(random.chance(0.2) ? -most - 1 : low)},
                    {"max_val", bound(random.chance(0.2) ? most : low + static_cast<double>(random.between(0, 6)))},
                    nanMode(draft, x)});
  }
  return y;
}

Value cast(Draft& draft, const Value& x) {
  const ElementType type = anyType(draft);
  need(type != x.element &&
       (!(type.is(kBoolean) || x.element.is(kBoolean)) || !(type.is(kReal) || x.element.is(kReal))));
  const Value y = draft.emit("tosa.cast", {x}, x.withElement(type));
  return draft.random().chance(0.3) ? draft.emit("tosa.cast", {y}, x) : y;
}

Value rescaled(Draft& draft, const Value& x) {
  need(x.element.is(kInteger) && x.rank() > 0);
  Random& random = draft.random();
  const ElementType type = anyType(draft, kInteger);
  const bool isWide = random.chance(0.7);
  const int64_t bits = isWide ? 31 : 15;
  const bool byChannel = random.chance(0.3);
  const Shape channels{byChannel ? x.shape.back() : 1};
  Ints multipliers;
  Ints shifts;
  for (int64_t i = 0; i < channels[0]; ++i) {
    multipliers.push_back(random.between(int64_t{1} << (bits - 1),
                                         random.chance(0.3) ? int64_t{1} << (bits - 1) : (int64_t{1} << bits) - 1));
    shifts.push_back(bits + random.between(-2, 6));
  }
  return draft.emit(
      "tosa.rescale",
      {x, draft.constantOf(fromVector(isWide ? dtype::i32 : dtype::i16, channels, multipliers)),
       draft.constantOf(fromVector(dtype::i8, channels, shifts)), zeroPoint(draft, x.element), zeroPoint(draft, type)},
      x.withElement(type),
      {{"scale32", isWide},
       {"per_channel", byChannel},
       {"input_unsigned", false},
       {"output_unsigned", false},
       {"rounding_mode",
        ir::Keyword{"tosa.rounding_mode", isWide && random.chance(0.5) ? "DOUBLE_ROUND" : "SINGLE_ROUND"}}});
}

Value tabulated(Draft& draft, const Value& x) {
  need(x.element == dtype::i8 || x.element == dtype::i16);
  const bool isWide = x.element == dtype::i16;
  return draft.emit("tosa.table", {x, draft.constantOf(draft.drawn(x.element, {isWide ? 513 : 256}))},
                    isWide ? x.withElement(dtype::i32) : x);
}

Value reduced(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  Value like = x.withShape(x.shape);
  like.shape[axis] = 1;
  if (x.element.is(kBoolean))
    return draft.emit(random.pick({"tosa.reduce_all", "tosa.reduce_any"}), {x}, like, {axisOf(axis)});
  if (x.element != dtype::i32 && random.chance(0.2))
    return draft.emit("tosa.argmax", {x}, {dtype::i32, withoutAxis(x.shape, axis)}, {axisOf(axis), nanMode(draft, x)});
  if (random.chance(0.5) || (x.element.is(kInteger) && x.element != dtype::i32))
    return draft.emit(random.pick({"tosa.reduce_max", "tosa.reduce_min"}), {x}, like,
                      {axisOf(axis), nanMode(draft, x)});
  return draft.emit(x.element.is(kReal) && random.chance(0.4) ? "tosa.reduce_product" : "tosa.reduce_sum", {x}, like,
                    {axisOf(axis)});
}

Value reshaped(Draft& draft, const Value& x) { return withRank(draft, x, draft.random().between(1, 4)); }

Value permuted(Draft& draft, const Value& x, const Ints& order) {
  return draft.emit("tosa.transpose", {x}, x.withShape(math::pick(x.shape, order)),
                    {{"perms", ir::Array{order, dtype::i32}}});
}

// Often there and back, around other ops.
Value transposed(Draft& draft, const Value& x) {
  need(x.rank() > 1);
  const Ints order = shuffledAxes(draft, x.rank());
  Value y = permuted(draft, x, order);
  if (draft.random().chance(0.5)) return y;
  Ints back(order.size());
  for (int64_t axis = 0; axis < x.rank(); ++axis) back[order[axis]] = axis;
  return permuted(draft, grown(draft, y), back);
}

Value sliced(Draft& draft, const Value& x) {
  need(x.rank() > 0);
  Ints start = anyIndex(draft, x.shape);
  Shape shape = x.shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (draft.random().chance(0.4)) start[axis] = 0;
    shape[axis] -= start[axis];
    if (draft.random().chance(0.5)) shape[axis] = draft.random().between(1, shape[axis]);
  }
  return draft.emit("tosa.slice", {x, shapeOf(draft, start), shapeOf(draft, shape)}, x.withShape(shape));
}

Value paddedOn(Draft& draft, const Value& x, const Ints& axes) {
  need(x.rank() > 0);
  Ints amounts(2 * x.rank());
  Shape shape = x.shape;
  for (const int64_t axis : axes) {
    for (const int64_t side : {0, 1}) shape[axis] += amounts[2 * axis + side] = draft.random().between(0, 2);
  }
  const Value filler = draft.random().chance(0.5) ? zeroPoint(draft, x.element) : draft.constant(x.withShape({1}));
  return draft.emit("tosa.pad", {x, shapeOf(draft, amounts), filler}, x.withShape(shape));
}

Value padded(Draft& draft, const Value& x) { return paddedOn(draft, x, someAxes(draft, x.rank())); }

Value repeated(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  if (random.chance(0.25)) return draft.emit("tosa.reverse", {x}, x, {axisOf(axis)});
  Shape shape = x.shape;
  if (random.chance(0.4)) {
    Ints multiples(x.rank(), 1);
    shape[axis] *= multiples[axis] = random.between(1, 3);
    return draft.emit("tosa.tile", {x, shapeOf(draft, multiples)}, x.withShape(shape));
  }
  if (random.chance(0.5)) shape[axis] = random.between(1, 3);
  Values parts{x, draft.partner(x.withShape(shape))};
  random.shuffle(parts);
  shape[axis] += x.shape[axis];
  return draft.emit("tosa.concat", parts, x.withShape(shape), {axisOf(axis)});
}

Value gathered(Draft& draft, const Value& given) {
  need(given.element.is(kNumeric));
  const Value x = withRank(draft, given, 3);
  const int64_t count = draft.random().between(1, 3);
  const Tensor rows =
      fromVector(dtype::i32, {x.shape[0], count}, anyIndex(draft, Shape(x.shape[0] * count, x.shape[1])));
  return draft.emit("tosa.gather", {x, draft.constantOf(rows)}, x.withShape({x.shape[0], count, x.shape[2]}));
}

// Of the sums of its products.
ElementType sumType(const Value& x) {
  need(x.element.is(kReal) || x.element == dtype::i8);
  return x.element.is(kReal) ? x.element : dtype::i32;
}

Value product(Draft& draft, const Value& given) {
  const ElementType type = sumType(given);
  const Value x = withRank(draft, given, 3);
  const int64_t columns = draft.random().between(1, 3);
  return draft.emit("tosa.matmul",
                    {x, draft.partner(x.withShape({x.shape[0], x.shape[2], columns})), zeroPoint(draft, x.element),
                     zeroPoint(draft, x.element)},
                    {type, {x.shape[0], x.shape[1], columns}});
}

Value imageOf(Draft& draft, const Value& x) {
  const Value image = withRank(draft, x, 4);
  return draft.random().chance(0.25) ? paddedOn(draft, image, {1, 2}) : image;
}

// Its strides must end at the far edge of the padding.
struct Window {
  Window(Draft& draft, const Value& x, bool dilates) : result(x.shape) {
    Random& random = draft.random();
    for (const int64_t axis : {1, 2}) {
      const int64_t size = sizes.emplace_back(random.between(1, 3));
      const int64_t dilation = dilations.emplace_back(dilates ? random.pick({1, 1, 2}) : 1);
      int64_t span = x.shape[axis] - (size - 1) * dilation - 1;
      for (int side = 0; side < 2; ++side)
        span += pads.emplace_back(random.chance(0.5) ? 0 : random.between(0, dilates ? 2 : size - 1));
      need(span >= 0);
      const int64_t stride = random.between(1, 3);
      result[axis] = span / strides.emplace_back(span % stride == 0 ? stride : 1) + 1;
    }
  }

  Shape result;
  Ints sizes;
  Ints dilations;
  Ints pads;
  Ints strides;
};

Value convolution(Draft& draft, const Value& given) {
  const ElementType type = sumType(given);
  Random& random = draft.random();
  const Value x = imageOf(draft, given);
  Window window(draft, x, true);
  const bool isDepthwise = random.chance(0.35);
  const int64_t units = random.between(1, 2);
  window.result[3] = isDepthwise ? x.shape[3] * units : units;
  const Shape filter = isDepthwise ? Shape{window.sizes[0], window.sizes[1], x.shape[3], units}
                                   : Shape{units, window.sizes[0], window.sizes[1], x.shape[3]};
  const Values operands{x, draft.partner(x.withShape(filter)),
                        draft.partner({type, {random.chance(0.2) ? 1 : window.result[3]}}), zeroPoint(draft, x.element),
                        zeroPoint(draft, x.element)};
  if (isDepthwise || random.chance(0.6)) {
    return draft.emit(isDepthwise ? "tosa.depthwise_conv2d" : "tosa.conv2d", operands, {type, window.result},
                      {{"acc_type", type},
                       {"stride", ir::Array{window.strides}},
                       {"pad", ir::Array{window.pads}},
                       {"dilation", ir::Array{window.dilations}}});
  }
  Ints margins;
  for (const int64_t i : {0, 1}) {
    window.strides[i] = random.between(1, 2);
    window.result[i + 1] = (x.shape[i + 1] - 1) * window.strides[i] + window.sizes[i];
    for (int side = 0; side < 2; ++side)
      window.result[i + 1] += margins.emplace_back(random.chance(0.5) ? 0 : random.between(1 - window.sizes[i], 2));
    need(window.result[i + 1] > 0);
  }
  return draft.emit("tosa.transpose_conv2d", operands, {type, window.result},
                    {{"acc_type", type}, {"stride", ir::Array{window.strides}}, {"out_pad", ir::Array{margins}}});
}

Value pooled(Draft& draft, const Value& given) {
  const ElementType type = sumType(given);
  const Value x = imageOf(draft, given);
  const Window window(draft, x, false);
  const bool averages = draft.random().chance(0.5);
  const ir::Attributes attributes{{"kernel", ir::Array{window.sizes}},
                                  {"stride", ir::Array{window.strides}},
                                  {"pad", ir::Array{window.pads}},
                                  averages ? ir::NamedAttribute{"acc_type", type} : nanMode(draft, x)};
  if (!averages) return draft.emit("tosa.max_pool2d", {x}, x.withShape(window.result), attributes);
  return draft.emit("tosa.avg_pool2d", {x, zeroPoint(draft, x.element), zeroPoint(draft, x.element)},
                    x.withShape(window.result), attributes);
}

Value resized(Draft& draft, const Value& given) {
  const ElementType type = sumType(given);
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  Shape shape = x.shape;
  Ints scale;
  Ints offsets;
  Ints borders;
  for (const int64_t axis : {1, 2}) {
    const int64_t up = scale.emplace_back(random.between(1, 4));
    const int64_t down = scale.emplace_back(random.between(1, 2));
    const int64_t span = (x.shape[axis] - 1) * up - offsets.emplace_back(random.between(-1, 1) * random.between(0, 1));
    const int64_t whole = span + borders.emplace_back(random.between(-1, up - 1) * random.between(0, 1));
    need(whole >= 0 && whole % down == 0);
    shape[axis] = whole / down + 1;
  }
  const bool blends = random.chance(0.5);
  return draft.emit("tosa.resize", {x, shapeOf(draft, scale), shapeOf(draft, offsets), shapeOf(draft, borders)},
                    {blends ? type : x.element, shape},
                    {{"mode", ir::Keyword{"tosa.resize_mode", blends ? "BILINEAR" : "NEAREST_NEIGHBOR"}}});
}

}  // namespace
}  // namespace upstream

Dialect tosaDialect() {
  using namespace dtype;
  using namespace upstream;
  return {.name = "tosa",
          .constantOp = "tosa.const",
          .constantAttribute = "values",
          .types = {f32, f32, f32, f32, f16, i32, i32, i32, i8, i8, i16, i1},
          .steps = stepsOf<unary, unary, binary, binary, binary, binary, chosen, clamped, cast, rescaled, tabulated,
                           reduced, reduced, reshaped, transposed, transposed, sliced, sliced, padded, repeated,
                           repeated, gathered, product, convolution, convolution, pooled, resized>(),
          .isUpstream = true,
          .firstArgument = anyStaticTensor,
          .mostSteps = 4};
}

}  // namespace assay::fuzz
