// Steps of TFLite's builtin ops, on floats and integers, and between a quantization and its inverse.
#include <algorithm>

#include "harness/fuzz/dialect.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace tfl {
namespace {

ir::NamedAttribute integer(std::string name, int64_t number) {
  return {std::move(name), ir::Integer{number, dtype::i32}};
}

Value table(Draft& draft, const Shape& shape, const Ints& numbers) {
  return draft.constantOf(fromVector(dtype::i32, shape, numbers));
}
Value list(Draft& draft, const Ints& numbers) { return table(draft, {std::ssize(numbers)}, numbers); }
Value scalar(Draft& draft, int64_t number) { return table(draft, {}, {number}); }

ir::NamedAttribute activation(Draft& draft) {
  return {"fused_activation_function", draft.random().pick({"NONE", "NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"})};
}

ir::NamedAttribute padding(Draft& draft) { return {"padding", draft.random().pick({"SAME", "VALID"})}; }

// Now and then as counted from the end.
int64_t spelledAxis(Draft& draft, const Value& x) {
  return anyAxis(draft, x) - (draft.random().chance(0.3) ? x.rank() : 0);
}

ElementType levels(ElementType storage, double scale, int64_t zeroPoint) {
  return ElementType::quantized({storage,
                                 dtype::f32,
                                 storage.lowestInteger(),
                                 static_cast<int64_t>(storage.highestInteger()),
                                 {},
                                 {scale},
                                 {zeroPoint}});
}

ElementType anyLevels(Random& random, ElementType storage) {
  const auto scale = static_cast<float>(random.pick({0.0625, 0.05, 0.1, 0.03, 0.25}));
  if (storage == dtype::i16) return levels(storage, scale / 256, 0);
  return levels(storage, scale, random.pick({0, 0, -128, -7, 20}) + (storage == dtype::u8 ? 128 : 0));
}

Value quantized(Draft& draft, const Value& x, ElementType type) { return draft.apply("tfl.quantize", {x}, {}, type); }

// For the result of an op that computes, where `x` is quantized.
ElementType resultFor(Draft& draft, const Value& x) {
  return x.element.is(kQuantized) ? anyLevels(draft.random(), x.element.storageType()) : x.element;
}

Value operandLike(Draft& draft, const Value& x, const Shape& shape) {
  if (!x.element.is(kQuantized)) return draft.partner({x.element, shape});
  return quantized(draft, draft.partner({dtype::f32, shape}), x.element);
}

Value withRank(Draft& draft, const Value& x, int64_t rank) {
  return x.rank() == rank ? x : draft.apply("tfl.reshape", {x, list(draft, regrouped(draft.random(), x.shape, rank))});
}

Value unary(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.1))
    return draft.apply("tfl.leaky_relu", {x}, {{"alpha", random.pick({0.2F, 1.5F, -0.5F})}}, resultFor(draft, x));
  const bool isQuantized = x.element.is(kQuantized);
  if (random.chance(0.1)) {
    const ElementType storage = x.element.storageType();
    const ElementType shares = isQuantized ? levels(storage, 1.0 / 256, storage.lowestInteger()) : x.element;
    return draft.apply("tfl.softmax", {x}, {{"beta", random.pick({1.0F, 1.0F, 0.5F})}}, shares);
  }
  return draft.apply(pickElementwise(random, "tfl.", 1, isQuantized ? dtype::f32 : x.element), {x}, {},
                     resultFor(draft, x));
}

Value binary(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Shape shape(x.shape.begin() + random.between(0, x.rank()) * random.between(0, 1), x.shape.end());
  for (int64_t& extent : shape) extent = random.chance(0.25) ? (extent == 1 ? 2 : 1) : extent;
  Values operands{x, operandLike(draft, x, shape)};
  if (random.chance(0.3)) std::swap(operands[0], operands[1]);
  if (random.chance(0.5))
    return draft.apply(random.pick({"tfl.add", "tfl.sub", "tfl.mul", "tfl.div"}), operands, {activation(draft)},
                       resultFor(draft, x));
  if (random.chance(0.15))
    return draft.apply("tfl.select_v2", {draft.partner({dtype::i1, shape}), operands[0], operands[1]}, {}, x.element);
  return draft.apply(pickElementwise(random, "tfl.", 2, x.element.is(kQuantized) ? dtype::f32 : x.element), operands);
}

Value cast(Draft& draft, const Value& x) { return draft.apply("tfl.cast", {x}, {}, anyType(draft)); }

// The weights, and a bias for this many units.
Values parameters(Draft& draft, const Value& x, const Shape& shape, int64_t units) {
  if (!x.element.is(kQuantized)) {
    need(x.element == dtype::f32);
    return {draft.constant({x.element, shape}), draft.constant({x.element, {units}})};
  }
  need(x.element.storageType() == dtype::i8);
  constexpr double kScale = 1.0 / 64;
  const auto constant = [&](ElementType type, const Shape& extents) {
    Ints numbers(elementCount(extents));
    for (int64_t& number : numbers) number = draft.random().between(-127, 127);
    const Tensor stored = fromVector(type.storageType(), extents, numbers);
    Value value = draft.emit("tfl.pseudo_qconst", {}, {type, extents}, {{"value", stored}});
    value.sample = adoptElementType(stored, type);
    return value;
  };
  return {constant(levels(dtype::i8, kScale, 0), shape),
          constant(levels(dtype::i32, kScale * x.element.quantization().scales[0], 0), {units})};
}

ir::Attributes window(Draft& draft) {
  return {activation(draft), padding(draft), integer("stride_h", draft.random().pick({1, 1, 2, 3})),
          integer("stride_w", draft.random().pick({1, 1, 2, 3}))};
}

Value convolution(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  need(x.shape[3] > 0);
  const bool isDepthwise = random.chance(0.4);
  const int64_t units = isDepthwise ? x.shape[3] * random.between(1, 2) : random.between(1, 4);
  const Values weights = parameters(
      draft, x, {isDepthwise ? 1 : units, random.between(1, 3), random.between(1, 3), isDepthwise ? units : x.shape[3]},
      units);
  ir::Attributes attributes = window(draft);
  for (const char* name : {"dilation_h_factor", "dilation_w_factor"})
    attributes.push_back(integer(name, random.pick({1, 1, 1, 2})));
  if (isDepthwise) attributes.push_back(integer("depth_multiplier", units / x.shape[3]));
  return draft.apply(isDepthwise ? "tfl.depthwise_conv_2d" : "tfl.conv_2d", {x, weights[0], weights[1]}, attributes,
                     resultFor(draft, x));
}

Value transposedConvolution(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  const Shape filter{random.between(1, 3), random.between(1, 3), random.between(1, 3), x.shape[3]};
  const Values weights = parameters(draft, x, filter, filter[0]);
  const bool isSame = random.chance(0.5);
  ir::Attributes attributes{activation(draft), {"padding", isSame ? "SAME" : "VALID"}};
  Shape sizes{x.shape[0], 0, 0, filter[0]};
  for (const int i : {1, 2}) {
    const int64_t stride = random.between(1, 3);
    attributes.push_back(integer(i == 1 ? "stride_h" : "stride_w", stride));
    sizes[i] = (x.shape[i] - 1) * stride + (isSame ? 1 : filter[i]) + random.between(0, stride - 1);
  }
  return draft.apply("tfl.transpose_conv", {list(draft, sizes), weights[0], x, weights[1]}, attributes,
                     resultFor(draft, x));
}

Value dense(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const Value x = withRank(draft, given, random.between(2, 3));
  const int64_t units = random.between(1, 4);
  if (random.chance(0.4)) {
    const bool flipsLeft = random.chance(0.3);
    const bool flipsRight = random.chance(0.3);
    Shape shape{x.shape.end()[flipsLeft ? -2 : -1], units};
    if (flipsRight) std::swap(shape[0], shape[1]);
    if (random.chance(0.5)) shape.insert(shape.begin(), x.rank() == 3 && random.chance(0.6) ? x.shape[0] : 1);
    return draft.apply("tfl.batch_matmul", {x, operandLike(draft, x, shape)},
                       {{"adj_x", flipsLeft}, {"adj_y", flipsRight}}, resultFor(draft, x));
  }
  const Values weights = parameters(draft, x, {units, x.shape.back()}, units);
  return draft.apply("tfl.fully_connected", {x, weights[0], weights[1]},
                     {activation(draft), {"keep_num_dims", random.chance(0.5)}, {"weights_format", "DEFAULT"}},
                     resultFor(draft, x));
}

Value pooled(Draft& draft, const Value& x) {
  ir::Attributes attributes = window(draft);
  for (const char* name : {"filter_height", "filter_width"})
    attributes.push_back(integer(name, draft.random().between(1, 3)));
  return draft.apply(draft.random().pick({"tfl.average_pool_2d", "tfl.max_pool_2d"}), {withRank(draft, x, 4)},
                     attributes);
}

Value resized(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t grid = random.between(0, 2);
  return draft.apply(random.pick({"tfl.resize_bilinear", "tfl.resize_nearest_neighbor"}),
                     {withRank(draft, x, 4), list(draft, {random.between(1, 7), random.between(1, 7)})},
                     {{"align_corners", grid == 1}, {"half_pixel_centers", grid == 2}});
}

Value reduced(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.15))
    return draft.apply(random.pick({"tfl.arg_max", "tfl.arg_min"}), {x, scalar(draft, spelledAxis(draft, x))}, {},
                       dtype::i32);
  if (random.chance(0.15))
    return draft.apply("tfl.cumsum", {x, scalar(draft, spelledAxis(draft, x))},
                       {{"exclusive", random.chance(0.5)}, {"reverse", random.chance(0.5)}});
  Ints axes(random.between(1, 3));
  for (int64_t& axis : axes) axis = spelledAxis(draft, x);
  const bool computes = random.chance(0.6);
  const char* op = x.element.is(kBoolean) ? random.pick({"tfl.reduce_any", "tfl.reduce_all"})
                   : computes             ? random.pick({"tfl.sum", "tfl.mean", "tfl.reduce_prod"})
                                          : random.pick({"tfl.reduce_max", "tfl.reduce_min"});
  return draft.apply(op, {x, list(draft, axes)}, {{"keep_dims", random.chance(0.5)}},
                     computes ? resultFor(draft, x) : x.element);
}

Value moved(Draft& draft, const Value& x) {
  Random& random = draft.random();
  switch (random.between(0, 5)) {
    case 0:
      return withRank(draft, x, random.between(1, 5));
    case 1:
      return draft.apply("tfl.reverse_v2", {x, list(draft, someAxes(draft, x.rank()))});
    case 2: {
      Ints multiples(x.rank());
      for (int64_t& multiple : multiples) multiple = random.between(1, 2);
      return draft.apply("tfl.tile", {x, list(draft, multiples)});
    }
    case 3:
      return draft.apply(random.pick({"tfl.space_to_depth", "tfl.depth_to_space"}), {withRank(draft, x, 4)},
                         {integer("block_size", 2)});
    default:
      return draft.apply("tfl.transpose", {x, list(draft, shuffledAxes(draft, x.rank()))});
  }
}

Value joinedWith(Draft& draft, const Value& x) {
  const int64_t axis = spelledAxis(draft, x);
  const Values parts{x, operandLike(draft, x, x.shape)};
  if (draft.random().chance(0.3))
    return draft.apply("tfl.pack", parts, {integer("axis", axis), integer("values_count", 2)});
  return draft.apply("tfl.concatenation", parts, {integer("axis", axis), {"fused_activation_function", "NONE"}});
}

Value padded(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Ints amounts(2 * x.rank());
  for (int64_t& amount : amounts) amount = random.pick({0, 0, 1, 2});
  const Value margins = table(draft, {x.rank(), 2}, amounts);
  need(!x.element.is(kBoolean));
  if (random.chance(0.4)) return draft.apply("tfl.pad", {x, margins});
  if (random.chance(0.5)) return draft.apply("tfl.padv2", {x, margins, operandLike(draft, x, {})});
  return draft.apply("tfl.mirror_pad", {x, margins},
                     {{"mode", ir::Enum{"tfl", "mirror_pad_attr", random.pick({"REFLECT", "SYMMETRIC"})}}});
}

Value sliced(Draft& draft, const Value& x) {
  need(x.rank() > 0);
  need(elementCount(x.shape) > 0);
  Random& random = draft.random();
  const bool hasStrides = random.chance(0.6);
  Ints begin;
  Ints end;
  Ints strides;
  for (const int64_t extent : x.shape) {
    begin.push_back(random.between(hasStrides ? -extent - 1 : 0, hasStrides ? extent : extent - 1));
    end.push_back(hasStrides           ? random.between(-extent - 1, extent + 1)
                  : random.chance(0.3) ? -1
                                       : random.between(1, extent - begin.back()));
    strides.push_back(random.pick({1, 1, 1, 2, -1, -2}));
  }
  if (!hasStrides) return draft.apply("tfl.slice", {x, list(draft, begin), list(draft, end)});
  ir::Attributes masks{integer("ellipsis_mask", 0), integer("new_axis_mask", 0), {"offset", false}};
  for (const char* name : {"begin_mask", "end_mask"})
    masks.push_back(integer(name, random.between(0, (1 << x.rank()) - 1)));
  masks.push_back(integer("shrink_axis_mask", random.chance(0.2) ? 1 << anyAxis(draft, x) : 0));
  return draft.apply("tfl.strided_slice", {x, list(draft, begin), list(draft, end), list(draft, strides)}, masks);
}

Value gathered(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  need(x.shape[axis] > 0);
  const int64_t batch = random.chance(0.3) ? random.between(0, axis) : 0;
  Shape shape(x.shape.begin(), x.shape.begin() + batch);
  shape.insert(shape.end(), random.between(0, 2), random.between(1, 2));
  Ints rows(elementCount(shape));
  for (int64_t& row : rows) row = random.between(0, x.shape[axis] - 1);
  return draft.apply("tfl.gather", {x, table(draft, shape, rows)},
                     {integer("axis", axis), integer("batch_dims", batch)});
}

Value inLevels(Draft& draft, const Value& x) {
  need(x.element == dtype::f32);
  Random& random = draft.random();
  const Value given =
      quantized(draft, x, anyLevels(random, random.pick({dtype::i8, dtype::i8, dtype::i8, dtype::u8, dtype::i16})));
  const Value y = random.pick({unary, binary, binary, convolution, transposedConvolution, dense, pooled, resized,
                               reduced, padded, joinedWith})(draft, given);
  return y.element.is(kQuantized) ? draft.apply("tfl.dequantize", {y}, {}, dtype::f32) : y;
}

}  // namespace
}  // namespace tfl

Dialect tflDialect() {
  using namespace dtype;
  using namespace tfl;
  return {.name = "tfl",
          .constantOp = "tfl.pseudo_const",
          // Most kernels take a narrower integer for a quantized one.
          .types = {f32, f32, f32, f32, f32, f32, f32, f32, i32, i32, i64, i1},
          .steps = stepsOf<unary, unary, binary, binary, binary, cast, convolution, transposedConvolution, dense,
                           pooled, resized, reduced, reduced, moved, moved, joinedWith, padded, sliced, gathered,
                           inLevels, inLevels, inLevels, inLevels, inLevels>(),
          .firstArgument = anyStaticTensor,
          .mostSteps = 4,
          .wantsPlainValues = true};
}

}  // namespace assay::fuzz
