// Steps of tf's contractions, windows, reductions and normalisations, among the ops that optimisers fuse into them.
#include "harness/fuzz/tf/steps.h"

namespace assay::fuzz::tf {
namespace {

Value weights(Draft& draft, const Value& x, const Shape& shape) {
  if (draft.random().chance(0.35)) return draft.partner({x.element, shape});
  return draft.constantOf(draft.drawn(x.element, shape));
}

// An op that may fuse into the one after it.
Value prologue(Draft& draft, const Value& x) {
  if (draft.random().chance(0.6)) return x;
  return draft.random().pick({withConstant, withConstant, padded, transposed})(draft, x);
}

// Ops that may fuse into the one before them.
void epilogue(Draft& draft, Value y) {
  Random& random = draft.random();
  if (y.rank() >= 2 && random.chance(0.3)) y = draft.apply("tf.BiasAdd", {y, weights(draft, y, {y.shape.back()})});
  for (int64_t more = random.pick({0, 1, 1, 1, 2, 2, 3}); more > 0; --more) {
    if (random.chance(0.15)) {
      y = random.chance(0.5) ? transposed(draft, y) : withRank(draft, y, random.between(1, 4));
    } else {
      y = random.chance(0.7) ? withConstant(draft, y) : activated(draft, y);
    }
  }
}

// Often the same as another extent, so that a rewrite can take one axis for another.
int64_t units(Draft& draft, const Value& x) {
  return x.rank() > 0 && draft.random().chance(0.4) ? draft.random().pick(x.shape) : draft.random().between(1, 4);
}

Ints someAxes(Draft& draft, const Value& x) {
  Ints axes = math::sequence(x.rank());
  if (draft.random().chance(0.3) && x.rank() > 0) return {spelled(draft, x.rank() - 1, x.rank())};
  draft.random().shuffle(axes);
  axes.resize(draft.random().chance(0.05) ? 0 : anyAxis(draft, x) + 1);
  for (int64_t& axis : axes) axis = spelled(draft, axis, x.rank());
  return axes;
}

Value reduced(Draft& draft, const char* op, const Value& x, const Ints& axes, bool keeps = true) {
  const ElementType type = indexType(draft);
  const bool isScalar = axes.size() == 1 && draft.random().chance(0.4);
  return draft.apply(op, {x, isScalar ? scalar(draft, axes[0], type) : list(draft, axes, type)},
                     {{"keep_dims", keeps}});
}

// One number for each axis of an image or a volume, which is 1 for the batch and the channels.
Ints spatial(Draft& draft, int64_t axes, int64_t most, bool mustBeSquare = false) {
  Ints numbers(axes + 2, 1);
  const bool isSquare = mustBeSquare || draft.random().chance(0.6);
  for (int64_t i = 1; i <= axes; ++i) numbers[i] = isSquare && i > 1 ? numbers[1] : draft.random().between(1, most);
  return numbers;
}

ir::Attributes padding(Draft& draft, bool mayBeExplicit) {
  Random& random = draft.random();
  if (!mayBeExplicit || random.chance(0.85)) return {{"padding", random.pick({"SAME", "VALID"})}};
  Ints margins(8);
  for (int i = 2; i < 6; ++i) margins[i] = random.between(0, 2);
  return {{"padding", "EXPLICIT"}, {"explicit_paddings", margins}};
}

void product(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const bool isBatched = random.chance(0.5);
  const Value x = withRank(draft, prologue(draft, given), isBatched ? random.between(2, 4) : 2);
  const bool flipsLeft = random.chance(0.25);
  const bool flipsRight = random.chance(0.35);
  const bool comesSecond = random.chance(0.2);
  Shape shape(x.shape.begin() + random.between(0, x.rank() - 2), x.shape.end() - 2);
  for (int64_t& extent : shape) extent = random.chance(0.3) ? 1 : extent;
  const bool contractsLast = comesSecond ? flipsRight : !flipsLeft;
  Shape matrix{x.shape[x.rank() - (contractsLast ? 1 : 2)], units(draft, x)};
  if (comesSecond ? !flipsLeft : flipsRight) std::swap(matrix[0], matrix[1]);
  shape.insert(shape.end(), matrix.begin(), matrix.end());
  Value other = weights(draft, x, shape);
  if (random.chance(0.15)) other = random.chance(0.5) ? transposed(draft, other) : withConstant(draft, other);
  const ir::Attributes flips{{isBatched ? "adj_x" : "transpose_a", flipsLeft},
                             {isBatched ? "adj_y" : "transpose_b", flipsRight}};
  epilogue(draft, draft.apply(isBatched ? "tf.BatchMatMulV2" : "tf.MatMul",
                              comesSecond ? Values{other, x} : Values{x, other}, flips));
}

void einsum(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const std::string left = std::string("abcdefgh").substr(0, x.rank());
  if (std::ssize(left) != x.rank()) return;
  std::string right = "z";
  std::string result = "z";
  for (const char label : left) {
    const bool isShared = random.chance(0.5);
    if (isShared) right += label;
    if (random.chance(isShared ? 0.3 : 0.9)) result += label;
  }
  random.shuffle(right);
  random.shuffle(result);
  Shape shape;
  for (const char label : right) shape.push_back(label == 'z' ? units(draft, x) : x.shape[label - 'a']);
  const Value other = weights(draft, x, shape);
  epilogue(draft, draft.apply("tf.Einsum", {x, other}, {{"equation", concat(left, ",", right, "->", result)}}));
}

void convolution(Draft& draft, const Value& given) {
  if (!given.element.is(kReal)) return;
  Random& random = draft.random();
  const int64_t axes = random.chance(0.1) ? 3 : 2;
  const Value x = prologue(draft, withRank(draft, given, axes + 2));
  if (x.rank() != axes + 2) return;
  const bool isDepthwise = axes == 2 && random.chance(0.35);
  const int64_t groups = axes == 2 && !isDepthwise && x.shape.back() % 2 == 0 && random.chance(0.15) ? 2 : 1;
  Shape shape;
  for (int64_t i = 0; i < axes; ++i) shape.push_back(random.between(1, 3));
  shape.insert(shape.end(), {x.shape.back() / groups, isDepthwise ? random.between(1, 2) : groups * units(draft, x)});
  const Value filter = weights(draft, x, shape);
  const bool dilates = !isDepthwise && axes == 2 && random.chance(0.25);
  ir::Attributes attributes = padding(draft, axes == 2);
  attributes.push_back({"strides", spatial(draft, axes, dilates ? 1 : 2, isDepthwise)});
  attributes.push_back({"dilations", spatial(draft, axes, dilates ? 3 : 1)});
  const char* op = isDepthwise ? "tf.DepthwiseConv2dNative" : "tf.Conv2D";
  epilogue(draft, draft.apply(axes == 3 ? "tf.Conv3D" : op, {x, filter}, attributes));
}

void transposedConvolution(Draft& draft, const Value& given) {
  if (!given.element.is(kReal)) return;
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  const Shape shape{random.between(1, 3), random.between(1, 3), units(draft, x), x.shape[3]};
  const Ints strides{1, random.between(1, 2), random.between(1, 2), 1};
  const bool isSame = random.chance(0.5);
  Shape sizes{x.shape[0], 0, 0, shape[2]};
  for (const int i : {1, 2})
    sizes[i] = (x.shape[i] - 1) * strides[i] + (isSame ? 1 : shape[i - 1]) + random.between(0, strides[i] - 1);
  const Values operands{list(draft, sizes), weights(draft, x, shape), x};
  epilogue(draft, draft.apply("tf.Conv2DBackpropInput", operands,
                              {{"padding", isSame ? "SAME" : "VALID"}, {"strides", strides}}, x.element));
}

// A dilated convolution, as TensorFlow's Python writes it.
void atrous(Draft& draft, const Value& given) {
  if (!given.element.is(kReal)) return;
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  const Shape shape{random.between(1, 3), random.between(1, 3), x.shape[3], random.between(1, 2)};
  const bool isSame = random.chance(0.6);
  Ints margins;
  Ints crops;
  for (const int i : {1, 2}) {
    const int64_t margin = isSame ? shape[i - 1] - 1 : random.between(0, 2);
    const int64_t rest = x.shape[i] % 2;
    margins.insert(margins.end(), {margin, margin + rest});
    crops.insert(crops.end(), {0, rest});
  }
  const Value blocks = draft.apply("tf.SpaceToBatchND", {x, list(draft, {2, 2}), table(draft, {2, 2}, margins)});
  const char* op = random.pick({"tf.Conv2D", "tf.DepthwiseConv2dNative"});
  const Value y = draft.apply(op, {blocks, weights(draft, x, shape)}, {{"padding", "VALID"}, {"strides", Ints(4, 1)}});
  epilogue(draft, draft.apply("tf.BatchToSpaceND", {y, list(draft, {2, 2}), table(draft, {2, 2}, crops)}));
}

void pool(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const int64_t axes = random.chance(0.1) ? 3 : 2;
  const Value x = prologue(draft, withRank(draft, given, axes + 2));
  ir::Attributes attributes = padding(draft, false);
  for (const char* name : {"ksize", "strides"}) attributes.push_back({name, spatial(draft, axes, 3)});
  const char* op = random.pick({"tf.MaxPool", "tf.AvgPool"});
  epilogue(draft, draft.apply(concat(op, axes == 3 ? "3D" : ""), {x}, attributes));
}

void resize(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  const Ints size =
      random.chance(0.4) ? Ints{2 * x.shape[1], 2 * x.shape[2]} : Ints{random.between(1, 6), random.between(1, 6)};
  const auto mode = random.pick(
      {ir::Attributes(), ir::Attributes{{"align_corners", true}}, ir::Attributes{{"half_pixel_centers", true}}});
  const bool blends = random.chance(0.5);
  draft.apply(blends ? "tf.ResizeBilinear" : "tf.ResizeNearestNeighbor", {x, list(draft, size)}, mode,
              blends ? dtype::f32 : x.element);
}

void reduction(Draft& draft, const Value& given) {
  Random& random = draft.random();
  Value y = prologue(draft, given);
  const char* op = y.element.is(kBoolean) ? random.pick({"tf.All", "tf.Any"})
                                          : random.pick({"tf.Sum", "tf.Sum", "tf.Mean", "tf.Prod", "tf.Max", "tf.Min"});
  do {
    const Ints axes = someAxes(draft, y);
    y = reduced(draft, op, y, axes, random.chance(0.5));
  } while (y.rank() > 0 && random.chance(0.2));
  if (random.chance(0.4)) epilogue(draft, y);
}

void alongAxis(Draft& draft, const Value& given) {
  Random& random = draft.random();
  const Value x = random.chance(0.3) ? activated(draft, given) : given;
  const int64_t axis = spelled(draft, anyAxis(draft, x), x.rank());
  const int64_t form = random.between(0, 3);
  if (form == 0) {
    const char* op = random.pick({"tf.ArgMax", "tf.ArgMin"});
    const Value dimension = scalar(draft, axis);
    draft.apply(op, {x, dimension}, {}, random.pick({dtype::i32, dtype::i64}));
  } else if (form == 1) {
    const char* op = random.pick({"tf.Cumsum", "tf.Cumsum", "tf.Cumprod"});
    const Value dimension = scalar(draft, axis);
    draft.apply(op, {x, dimension}, {{"exclusive", random.chance(0.5)}, {"reverse", random.chance(0.5)}});
  } else if (form == 2) {
    draft.applyAll("tf.TopKV2", {x, scalar(draft, random.between(1, std::max<int64_t>(1, x.shape.back())))},
                   {{x.element}, {dtype::i32}});
  } else {
    Ints segments(x.shape[0]);
    for (int64_t& segment : segments) segment = random.between(-1, 2);
    const char* fold = random.pick({"Sum", "Prod", "Max", "Min"});
    draft.apply(concat("tf.UnsortedSegment", fold), {x, list(draft, segments), scalar(draft, 3)});
  }
}

void softmax(Draft& draft, const Value& x) {
  if (!x.element.is(kReal)) return;
  Random& random = draft.random();
  Value y = x;
  if (random.chance(0.5)) {
    const char* op = random.pick({"tf.Softmax", "tf.Softmax", "tf.LogSoftmax"});
    y = draft.apply(op, {prologue(draft, x)});
  } else {
    const Ints axes = someAxes(draft, x);
    if (random.chance(0.6)) y = draft.apply("tf.Sub", {x, reduced(draft, "tf.Max", x, axes)});
    y = draft.apply("tf.Exp", {y});
    y = draft.apply("tf.RealDiv", {y, reduced(draft, "tf.Sum", y, axes, random.chance(0.85))});
  }
  if (random.chance(0.3)) draft.apply("tf.Log", {y});
}

void normalisation(Draft& draft, const Value& x) {
  if (!x.element.is(kReal)) return;
  Random& random = draft.random();
  const Ints axes = someAxes(draft, x);
  const bool keeps = random.chance(0.85);
  const Value y = random.chance(0.35) ? draft.apply("tf.Sub", {x, reduced(draft, "tf.Mean", x, axes, keeps)}) : x;
  const Value squares = random.chance(0.7) ? draft.apply("tf.Square", {y}) : draft.apply("tf.Mul", {y, y});
  Value norm = reduced(draft, random.pick({"tf.Sum", "tf.Sum", "tf.Mean"}), squares, axes, keeps);
  if (random.chance(0.7)) {
    const char* op = random.pick({"tf.AddV2", "tf.Maximum"});
    norm = draft.apply(op, {norm, number(draft, norm, random.pick({1e-12, 1e-5, 1e-3, 1.0}))});
  }
  const bool divides = random.chance(0.4);
  norm = draft.apply(divides ? "tf.Sqrt" : "tf.Rsqrt", {norm});
  epilogue(draft, draft.apply(divides ? "tf.RealDiv" : "tf.Mul", {y, norm}));
}

void fusedNormalisation(Draft& draft, const Value& given) {
  if (given.element != dtype::f32) return;
  Random& random = draft.random();
  const Value x = withRank(draft, given, 4);
  if (random.chance(0.2)) {
    draft.apply("tf.LRN", {x},
                {{"depth_radius", random.between(0, 2)}, {"alpha", 0.3F}, {"beta", random.pick({0.5F, 0.75F, 1.0F})}});
    return;
  }
  const bool channelsFirst = random.chance(0.2);
  Values operands{x};
  for (int i = 0; i < 4; ++i) operands.push_back(weights(draft, x, {x.shape[channelsFirst ? 1 : 3]}));
  operands.back() = draft.apply("tf.Abs", {operands.back()});
  const ir::Attributes attributes{{"epsilon", random.pick({0.001F, 0.1F})},
                                  {"is_training", random.chance(0.25)},
                                  {"data_format", channelsFirst ? "NCHW" : "NHWC"}};
  // The other results are for the gradient.
  Values results(6, Value{.element = dtype::f32, .declared = ir::TypeSketch{dtype::f32}});
  results[0] = x;
  epilogue(draft, draft.emitAll("tf.FusedBatchNormV3", operands, results, attributes)[0]);
}

}  // namespace

std::vector<Step> layerSteps() {
  return {product,
          product,
          product,
          product,
          einsum,
          convolution,
          convolution,
          convolution,
          convolution,
          transposedConvolution,
          atrous,
          pool,
          resize,
          reduction,
          reduction,
          reduction,
          alongAxis,
          alongAxis,
          softmax,
          normalisation,
          fusedNormalisation};
}

}  // namespace assay::fuzz::tf
