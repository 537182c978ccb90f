// Steps of tf ops that move elements, alone and in the chains that optimisers merge.
#include <algorithm>

#include "harness/fuzz/tf/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz::tf {
namespace {

Ints indicesBelow(Draft& draft, int64_t count, int64_t extent) {
  if (extent == 0) unsupported("there is nothing to index");
  Ints indices(count);
  const bool counts = draft.random().chance(0.25);
  for (int64_t i = 0; i < count; ++i) indices[i] = counts ? i % extent : draft.random().between(0, extent - 1);
  return indices;
}

// A constant, or an argument.
Value indexOperand(Draft& draft, const Shape& shape, const Ints& numbers) {
  const ElementType type = indexType(draft);
  if (draft.random().chance(0.7)) return table(draft, shape, numbers, type);
  return draft.argumentOf(fromVector(type, shape, numbers), {type, shape});
}

Value reshaped(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.5)) return withRank(draft, x, random.between(1, 4));
  Shape shape = x.shape;
  if (random.chance(0.3)) std::erase(shape, 1);
  if (random.chance(0.4)) shape.insert(shape.begin() + random.between(0, std::ssize(shape)), 1);
  if (random.chance(0.5)) random.shuffle(shape);
  if (!shape.empty() && random.chance(0.4)) shape[random.between(0, std::ssize(shape) - 1)] = -1;
  return draft.apply("tf.Reshape", {x, list(draft, shape, indexType(draft))});
}

Value expanded(Draft& draft, const Value& x) {
  Ints ones;
  for (const int64_t axis : math::sequence(x.rank())) {
    if (x.shape[axis] == 1 && draft.random().chance(0.7)) ones.push_back(spelled(draft, axis, x.rank()));
  }
  if (!ones.empty() && draft.random().chance(0.7)) return draft.apply("tf.Squeeze", {x}, {{"squeeze_dims", ones}});
  return draft.apply("tf.ExpandDims", {x, scalar(draft, draft.random().between(-x.rank() - 1, x.rank()))});
}

Value joined(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool packs = random.chance(0.3);
  const int64_t axis = packs ? random.between(0, x.rank()) : anyAxis(draft, x);
  Values parts{x};
  for (int64_t more = random.pick({0, 1, 1, 1, 2, 3}); more > 0 || (!packs && parts.size() < 2); --more) {
    Value like = x;
    if (!packs && random.chance(0.4)) like.shape[axis] = random.between(0, 3);
    parts.push_back(draft.partner(like));
  }
  random.shuffle(parts);
  if (packs) return draft.apply("tf.Pack", parts, {{"axis", spelled(draft, axis, x.rank() + 1)}});
  parts.push_back(scalar(draft, spelled(draft, axis, x.rank())));
  return draft.apply("tf.ConcatV2", parts);
}

// The parts are often put together again, in any order and along any axis.
Value split(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  const int64_t extent = x.shape[axis];
  if (extent == 0 || extent > 4) unsupported("there would be no parts, or many");
  const auto types = [&](int64_t count) { return std::vector(count, ir::TypeSketch{x.element}); };
  const int64_t given = spelled(draft, axis, x.rank());
  const int64_t form = random.between(0, 2);
  Values parts;
  if (form == 0) {
    parts = draft.applyAll("tf.Unpack", {x}, types(extent), {{"axis", given}});
  } else if (form == 1) {
    parts = draft.applyAll("tf.Split", {scalar(draft, given), x}, types(random.pick<int64_t>({1, 2, extent})));
  } else {
    const int64_t first = random.between(0, extent);
    const Ints sizes{first, random.chance(0.5) ? -1 : extent - first};
    parts = draft.applyAll("tf.SplitV", {x, list(draft, sizes), scalar(draft, given)}, types(2));
  }
  if (random.chance(0.5)) return parts[0];
  if (random.chance(0.4)) random.shuffle(parts);
  const int64_t along = random.chance(0.6) ? axis : anyAxis(draft, x);
  if (form == 0 || parts.size() == 1) return draft.apply("tf.Pack", parts, {{"axis", along}});
  parts.push_back(scalar(draft, along));
  return draft.apply("tf.ConcatV2", parts);
}

Value sliced(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Ints begin(x.rank());
  Ints size = x.shape;
  for (const int64_t axis : math::sequence(x.rank())) {
    if (x.shape[axis] > 0 && random.chance(0.5)) {
      begin[axis] = random.between(0, x.shape[axis] - 1);
      size[axis] = random.between(random.chance(0.05) ? 0 : 1, x.shape[axis] - begin[axis]);
    }
    if (random.chance(0.2)) size[axis] = -1;
  }
  const Value start = indexOperand(draft, {x.rank()}, begin);
  return draft.apply("tf.Slice", {x, start, list(draft, size, start.element)});
}

Value strided(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t count = anyAxis(draft, x) + 1;
  Ints begin;
  Ints end;
  Ints strides;
  for (int64_t axis = 0; axis < count; ++axis) {
    const int64_t extent = x.shape[axis];
    strides.push_back(random.pick({1, 1, 1, 1, 2, -1, -2}));
    int64_t low = random.between(0, extent / 2);
    int64_t high = random.between(low + 1, extent + 1);
    if (strides.back() < 0) std::swap(--high, low);
    begin.push_back(low - (random.chance(0.2) ? extent : 0));
    end.push_back(high - (random.chance(0.2) ? extent + 1 : 0));
  }
  ir::Attributes masks;
  for (const auto& [name, often] : {std::pair("begin", 0.5), {"end", 0.5}, {"shrink_axis", 0.3}, {"new_axis", 0.2}})
    masks.push_back({concat(name, "_mask"), random.chance(often) ? random.between(0, (1 << count) - 1) : 0});
  masks.push_back({"ellipsis_mask", random.chance(0.2) ? 1 << random.between(0, count - 1) : 0});
  const ElementType type = indexType(draft);
  return draft.apply("tf.StridedSlice",
                     {x, list(draft, begin, type), list(draft, end, type), list(draft, strides, type)}, masks);
}

Value repeated(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool tiles = random.chance(0.5);
  Ints numbers = x.shape;
  for (int64_t& extent : numbers) extent = tiles || extent == 1 ? random.pick({1, 1, 2, 3}) : extent;
  if (!tiles && random.chance(0.5)) numbers.insert(numbers.begin(), random.between(1, 3));
  return draft.apply(tiles ? "tf.Tile" : "tf.BroadcastTo", {x, list(draft, numbers, indexType(draft))});
}

Value gathered(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  const int64_t batch = random.chance(0.25) ? random.between(0, axis) : 0;
  Shape shape(x.shape.begin(), x.shape.begin() + batch);
  for (int64_t more = random.pick({0, 1, 1, 2}); more > 0; --more) shape.push_back(random.between(1, 4));
  const Value indices = indexOperand(draft, shape, indicesBelow(draft, elementCount(shape), x.shape[axis]));
  return draft.apply("tf.GatherV2", {x, indices, scalar(draft, spelled(draft, axis, x.rank()))},
                     {{"batch_dims", batch}});
}

Value scattered(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t depth = anyAxis(draft, x) + 1;
  const int64_t count = random.between(1, 4);
  Ints numbers(count * depth);
  for (int64_t axis = 0; axis < depth; ++axis) {
    const Ints column = indicesBelow(draft, count, x.shape[axis]);
    for (int64_t i = 0; i < count; ++i) numbers[i * depth + axis] = column[i];
  }
  const Value indices = indexOperand(draft, {count, depth}, numbers);
  if (random.chance(0.4)) return draft.apply("tf.GatherNd", {x, indices});
  Shape shape(x.shape.begin() + depth, x.shape.end());
  shape.insert(shape.begin(), count);
  const Value updates = draft.partner({x.element, shape});
  if (random.chance(0.2))
    return draft.apply("tf.ScatterNd", {indices, updates, list(draft, x.shape, indices.element)}, {}, x.element);
  // Of updates to one place, any may come last.
  const char* op = count == 1 ? "Update" : random.pick({"Add", "Sub", "Max", "Min"});
  return draft.apply(concat("tf.TensorScatter", op), {x, indices, updates});
}

Value reversed(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Ints axes = math::sequence(x.rank());
  random.shuffle(axes);
  axes.resize(anyAxis(draft, x) + 1);
  for (int64_t& axis : axes) axis = spelled(draft, axis, x.rank());
  if (random.chance(0.7)) return draft.apply("tf.ReverseV2", {x, list(draft, axes)});
  Ints shifts = axes;
  for (int64_t& shift : shifts) shift = random.between(-5, 5);
  return draft.apply("tf.Roll", {x, list(draft, shifts), list(draft, axes)});
}

Value blocked(Draft& draft, const Value& x) {
  const Value image = withRank(draft, x, 4);
  if (draft.random().chance(0.5))
    return draft.apply(draft.random().pick({"tf.SpaceToDepth", "tf.DepthToSpace"}), {image}, {{"block_size", 2}});
  const Value margins = table(draft, {2, 2}, {image.shape[1] % 2, 0, 0, image.shape[2] % 2});
  return draft.apply(draft.random().pick({"tf.SpaceToBatchND", "tf.BatchToSpaceND"}),
                     {image, list(draft, {2, 2}), margins});
}

Value banded(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.5)) {
    return draft.apply("tf.MatrixBandPart",
                       {x, scalar(draft, random.between(-1, 1)), scalar(draft, random.between(-1, 1))});
  }
  return draft.apply(random.pick({"tf.MatrixDiag", "tf.MatrixDiagPart", "tf.Diag", "tf.DiagPart"}), {x});
}

Value moved(Draft& draft, const Value& x) {
  const Move move =
      draft.random().pick<Move>({reshaped, reshaped, reshaped,  transposed, transposed, transposed, expanded, joined,
                                 joined,   split,    sliced,    strided,    strided,    padded,     padded,   repeated,
                                 repeated, gathered, scattered, reversed,   blocked,    banded});
  return move(draft, x);
}

void move(Draft& draft, const Value& x) { moved(draft, x); }

// Two moves of one kind, which may merge or cancel, often with an op between them that they can pass.
void twice(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Move move =
      random.pick<Move>({reshaped, transposed, transposed, padded, sliced, joined, repeated, expanded, moved});
  Value y = move(draft, x);
  if (random.chance(0.4)) y = random.chance(0.6) ? withConstant(draft, y) : activated(draft, y);
  move(draft, y);
}

// An elementwise op can be done before the moves of its operands, or without them.
void beforeArithmetic(Draft& draft, const Value& x) {
  const Value y = moved(draft, x);
  if (draft.random().chance(0.6)) {
    withConstant(draft, y);
  } else {
    const Value other = moved(draft, draft.partner(x));
    draft.apply(pickElementwise(draft.random(), "tf.", 2, x.element), {y, other});
  }
}

void oneHot(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value indices = x.element.is(kInteger)
                            ? x
                            : draft.apply("tf.ArgMax", {x, scalar(draft, anyAxis(draft, x))}, {}, indexType(draft));
  const Value like{random.pick(draft.dialect().types)};
  draft.apply("tf.OneHot", {indices, scalar(draft, random.between(1, 4)), draft.partner(like), draft.partner(like)},
              {{"axis", random.between(-1, indices.rank())}}, like.element);
}

void runTimeShape(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const ElementType type = indexType(draft);
  const int64_t form = random.between(0, 4);
  if (form == 0) {
    const Value count = draft.apply(random.pick({"tf.Size", "tf.Rank"}), {x}, {}, dtype::i32);
    draft.apply("tf.Mul", {x, draft.apply("tf.Cast", {count}, {}, x.element)});
    return;
  }
  Value shape = draft.emit("tf.Shape", {x}, {type, {x.rank()}});
  shape.sample = fromVector(type, x.shape);
  if (form == 1) {
    withConstant(draft, draft.apply("tf.Fill", {shape, draft.partner({x.element})}, {}, x.element));
  } else if (form == 2) {
    const Value like = broadcasting(draft, x);
    draft.apply("tf.Sub", {x, draft.apply("tf.BroadcastTo", {draft.partner(like), shape})});
  } else {
    const int64_t axis = anyAxis(draft, x);
    const Value extent =
        draft.apply("tf.StridedSlice", {shape, list(draft, {axis}), list(draft, {axis + 1}), list(draft, {1})},
                    {{"shrink_axis_mask", 1}});
    if (form == 3) {
      Values extents{extent, scalar(draft, -1, type)};
      random.shuffle(extents);
      draft.apply("tf.Reshape", {x, draft.apply("tf.Pack", extents)});
    } else {
      const Value range =
          draft.apply("tf.Range", {scalar(draft, 0, type), extent, scalar(draft, random.between(1, 2), type)});
      draft.apply("tf.GatherV2", {x, range, scalar(draft, axis)});
    }
  }
}

}  // namespace

Value withRank(Draft& draft, const Value& x, int64_t rank) {
  if (x.rank() == rank) return x;
  return draft.apply("tf.Reshape", {x, list(draft, regrouped(draft.random(), x.shape, rank))});
}

Value transposed(Draft& draft, const Value& x) {
  Ints order = math::sequence(x.rank());
  if (x.rank() >= 2 && draft.random().chance(0.4)) {
    std::swap(order[x.rank() - 1], order[x.rank() - 2]);
  } else {
    draft.random().shuffle(order);
  }
  return draft.apply("tf.Transpose", {x, list(draft, order, indexType(draft))});
}

Value padded(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool isSpatial = x.rank() == 4 && random.chance(0.7);
  const bool isEven = random.chance(0.4);
  Ints margins;
  for (const int64_t axis : math::sequence(x.rank())) {
    const bool stays = isSpatial ? axis == 0 || axis == 3 : random.chance(0.4);
    margins.push_back(stays ? 0 : random.pick({0, 1, 1, 2}));
    margins.push_back(stays || isEven ? margins.back() : random.pick({0, 1, 1, 2}));
  }
  const Value paddings = table(draft, {x.rank(), 2}, margins, indexType(draft));
  if (random.chance(0.55)) return draft.apply("tf.Pad", {x, paddings});
  if (random.chance(0.6)) return draft.apply("tf.PadV2", {x, paddings, draft.partner({x.element})});
  return draft.apply("tf.MirrorPad", {x, paddings}, {{"mode", random.pick({"REFLECT", "SYMMETRIC"})}});
}

std::vector<Step> shapeSteps() {
  return {move,   move,        move, move, move, move, twice, twice, twice, beforeArithmetic, beforeArithmetic,
          oneHot, runTimeShape};
}

}  // namespace assay::fuzz::tf
