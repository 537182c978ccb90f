// Ops that only move elements, alone and on top of each other, with static shapes and with computed ones.
#include <algorithm>

#include "harness/fuzz/stablehlo/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz::hlo {
namespace {

constexpr int64_t kMostRank = 5;

// Of as many elements: neighbours are merged, an extent is split, or a 1 is added.
Shape regrouped(Random& random, Shape shape) {
  for (int64_t changes = random.between(1, 2); changes > 0; --changes) {
    const auto at = shape.begin() + random.between(0, std::ssize(shape));
    const int64_t factor = random.between(2, 3);
    if (shape.end() - at > 1 && random.chance(0.5)) {
      at[1] *= at[0];
      shape.erase(at);
    } else if (at != shape.end() && *at % factor == 0) {
      *at /= factor;
      shape.insert(at, factor);
    } else if (random.chance(0.5)) {
      shape.insert(at, 1);
    } else {
      random.shuffle(shape);
    }
  }
  need(std::ssize(shape) <= kMostRank);
  return shape;
}

Value joined(Draft& draft, const Values& parts, int64_t axis) {
  return apply(draft, "concatenate", parts, {{"dimension", axis}});
}

Value padded(Draft& draft, const Value& x, const Ints& low, const Ints& high, const Ints& interior) {
  return apply(draft, "pad", {x, draft.partner({x.element})},
               {{"edge_padding_low", ir::Array{low}},
                {"edge_padding_high", ir::Array{high}},
                {"interior_padding", ir::Array{interior}}});
}

// For each axis, mostly 0.
Ints amounts(Draft& draft, const Value& x, int64_t least, int64_t most) {
  Ints numbers(x.rank());
  for (int64_t& number : numbers) number = draft.random().chance(0.5) ? draft.random().between(least, most) : 0;
  return numbers;
}

Value reshape(Draft& draft, const Value& x) { return reshaped(draft, x, regrouped(draft.random(), x.shape)); }

Value transpose(Draft& draft, const Value& x) {
  need(x.rank() > 1);
  return transposed(draft, x, shuffledAxes(draft, x.rank()));
}

Value reverse(Draft& draft, const Value& x) {
  const Ints axes = draft.random().chance(0.5) ? Ints{anyAxis(draft, x)} : someAxes(draft, x.rank());
  return apply(draft, "reverse", {x}, {{"dimensions", ir::Array{axes}}});
}

Value slice(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Ints start(x.rank());
  Ints limit = x.shape;
  Ints strides(x.rank(), 1);
  for (const int64_t axis : random.chance(0.5) ? Ints{anyAxis(draft, x)} : someAxes(draft, x.rank())) {
    const int64_t least = x.shape[axis] == 0 || random.chance(0.02) ? 0 : 1;
    start[axis] = random.between(0, x.shape[axis] - least);
    if (random.chance(0.5)) limit[axis] = random.between(start[axis] + least, x.shape[axis]);
    strides[axis] = random.pick({1, 1, 2, 3});
  }
  return apply(
      draft, "slice", {x},
      {{"start_indices", ir::Array{start}}, {"limit_indices", ir::Array{limit}}, {"strides", ir::Array{strides}}});
}

Value pad(Draft& draft, const Value& x) {
  const Ints low = amounts(draft, x, -2, 3);
  const Ints high = amounts(draft, x, -2, 3);
  return padded(draft, x, low, high, amounts(draft, x, 0, draft.random().pick({0, 2})));
}

Value concatenate(Draft& draft, const Value& x) {
  const int64_t axis = anyAxis(draft, x);
  Values parts{x};
  for (int64_t more = draft.random().pick({1, 1, 2}); more > 0; --more) {
    Value like{x.element, x.shape};
    if (draft.random().chance(0.6)) like.shape[axis] = draft.random().between(0, 3);
    parts.push_back(operandFor(draft, like));
  }
  draft.random().shuffle(parts);
  return joined(draft, parts, axis);
}

// Adds an axis, widens those of extent 1, and may reorder the others.
Value expand(Draft& draft, const Value& x) {
  const int64_t rank = std::min(kMostRank, x.rank() + draft.random().pick({0, 1, 1, 2}));
  need(rank >= x.rank());
  Ints axes = shuffledAxes(draft, rank);
  axes.resize(x.rank());
  if (draft.random().chance(0.7)) std::ranges::sort(axes);
  Shape shape(rank);
  for (int64_t& extent : shape) extent = draft.random().between(1, 3);
  for (int64_t i = 0; i < x.rank(); ++i) {
    if (x.shape[i] != 1) shape[axes[i]] = x.shape[i];
  }
  return broadcast(draft, x, shape, axes);
}

// Simplifiers merge such ops, or move them past elementwise ones.
Value stacked(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Move move = random.pick<Move>({reshape, transpose, reverse, slice, pad, concatenate, expand});
  Value y = move(draft, x);
  if (random.chance(0.25)) y = random.pick<Move>({unary, binary})(draft, y);
  y = random.chance(0.4) ? move(draft, y) : moved(draft, y);
  return random.chance(0.3) ? moved(draft, y) : y;
}

// An iota or a broadcast, moved.
Value ofGenerated(Draft& draft, const Value& x) {
  const Value source =
      draft.random().chance(0.5) && x.element.is(kNumeric) ? iota(draft, x, anyAxis(draft, x)) : expand(draft, x);
  return moved(draft, source);
}

// Grows an axis and cuts as much off again, at any place.
Value shifted(Draft& draft, const Value& x) {
  const int64_t axis = anyAxis(draft, x);
  Ints low(x.rank());
  Ints high(x.rank());
  low[axis] = draft.random().between(0, 2);
  high[axis] = draft.random().between(0, 2);
  const Value wide = draft.random().chance(0.5) ? padded(draft, x, low, high, Ints(x.rank()))
                                                : joined(draft, {x, operandFor(draft, x)}, axis);
  const int64_t start = draft.random().between(0, wide.shape[axis] - x.shape[axis]);
  return sliced(draft, wide, axis, start, start + x.shape[axis]);
}

// Cuts an axis in two and joins the parts in either order.
Value rolled(Draft& draft, const Value& x) {
  const int64_t axis = anyAxis(draft, x);
  const int64_t cut = draft.random().between(0, x.shape[axis]);
  Values parts{sliced(draft, x, axis, 0, cut), sliced(draft, x, axis, cut, x.shape[axis])};
  draft.random().shuffle(parts);
  return joined(draft, parts, axis);
}

Value shuffled(Draft& draft, const Value& x) {
  const Value y = draft.random().chance(0.5) ? x : reshape(draft, x);
  const Value z = transposed(draft, y, shuffledAxes(draft, y.rank()));
  return z.shape == x.shape ? z : reshaped(draft, z, x.shape);
}

// One fusion reads a value at two places.
Value withRearranged(Draft& draft, const Value& x) { return combined(draft, x, rearranged(draft, x)); }

// The shape of `x` as a run finds it.
Value extentsOf(Draft& draft, const Value& x) {
  Values extents;
  for (const int64_t axis : math::sequence(x.rank())) {
    const Value size = draft.emit("stablehlo.get_dimension_size", {x}, {dtype::i32}, {{"dimension", axis}});
    extents.push_back(reshaped(draft, size, {1}));
  }
  return draft.emit("stablehlo.concatenate", extents, {dtype::i32, {x.rank()}}, {{"dimension", 0}});
}

// The ops that JAX exports for symbolic shapes.
Value withComputedShape(Draft& draft, const Value& x) {
  Random& random = draft.random();
  need(x.dynamic && x.rank() > 0);
  const auto list = [&](const Ints& numbers) { return draft.constantOf(fromVector(dtype::i32, numbers)); };
  switch (random.between(0, 4)) {
    case 0: {
      const Ints axes = someAxes(draft, x.rank());
      const Values operands{draft.partner({x.element, math::pick(x.shape, axes)}), extentsOf(draft, x)};
      return combined(
          draft, x,
          draft.emit("stablehlo.dynamic_broadcast_in_dim", operands, x, {{"broadcast_dimensions", ir::Array{axes}}}));
    }
    case 1: {
      need(x.element.is(kNumeric));
      const int64_t axis = anyAxis(draft, x);
      return combined(draft, x,
                      draft.emit("stablehlo.dynamic_iota", {extentsOf(draft, x)}, x, {{"iota_dimension", axis}}));
    }
    case 2: {
      const Value flat = reshaped(draft, x, {elementCount(x.shape)});
      return draft.emit("stablehlo.dynamic_reshape", {flat, extentsOf(draft, x)}, x);
    }
    case 3:
      return apply(draft, "dynamic_pad",
                   {x, draft.partner({x.element}), list(amounts(draft, x, -1, 2)), list(amounts(draft, x, -1, 2)),
                    list(amounts(draft, x, 0, 1))});
    default: {
      Value result = x;
      Ints start(x.rank());
      start[0] = random.between(0, x.shape[0]);
      result.shape[0] -= start[0];
      return draft.emit("stablehlo.real_dynamic_slice", {x, list(start), extentsOf(draft, x), list(Ints(x.rank(), 1))},
                        result);
    }
  }
}

}  // namespace

Value moved(Draft& draft, const Value& x) {
  return draft.random().pick<Move>({reshape, transpose, reverse, slice, pad, concatenate, expand})(draft, x);
}

Value rearranged(Draft& draft, const Value& x) {
  return draft.random().pick<Move>({reverse, shifted, rolled, shuffled})(draft, x);
}

Value reshaped(Draft& draft, const Value& x, const Shape& shape) {
  return draft.emit("stablehlo.reshape", {x}, {x.element, shape});
}

Value transposed(Draft& draft, const Value& x, const Ints& permutation) {
  return apply(draft, "transpose", {x}, {{"permutation", ir::Array{permutation}}});
}

Value sliced(Draft& draft, const Value& x, int64_t axis, int64_t start, int64_t limit) {
  Ints starts(x.rank());
  Ints limits = x.shape;
  starts[axis] = start;
  limits[axis] = limit;
  return apply(draft, "slice", {x},
               {{"start_indices", ir::Array{starts}},
                {"limit_indices", ir::Array{limits}},
                {"strides", ir::Array{Ints(x.rank(), 1)}}});
}

Value broadcast(Draft& draft, const Value& x, const Shape& shape, const Ints& axes) {
  return draft.emit("stablehlo.broadcast_in_dim", {x}, {x.element, shape}, {{"broadcast_dimensions", ir::Array{axes}}});
}

Value iota(Draft& draft, const Value& like, int64_t axis) {
  return draft.emit("stablehlo.iota", {}, {like.element, like.shape}, {{"iota_dimension", axis}});
}

std::vector<Step> movementSteps() {
  return stepsOf<moved, moved, moved, moved, moved, stacked, stacked, stacked, stacked, ofGenerated, rearranged,
                 withRearranged, withComputedShape, withComputedShape>();
}

}  // namespace assay::fuzz::hlo
