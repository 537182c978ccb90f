// Steps of the `vector` ops that move and reduce lanes.
#include <algorithm>
#include <utility>

#include "harness/fuzz/upstream/steps.h"

namespace assay::fuzz {
namespace upstream {

Value anyMask(Draft& draft, const Shape& shape) {
  Random& random = draft.random();
  const Value like = vectorOf(dtype::i1, shape);
  if (random.chance(0.35)) return draft.partner(like);
  const bool isConstant = random.chance(0.4);
  Ints sizes;
  for (const int64_t extent : shape)
    sizes.push_back(random.chance(0.3) ? extent
                                       : random.between(isConstant ? 1 : -1, isConstant ? extent : extent + 1));
  if (isConstant) return draft.emit("vector.constant_mask", {}, like, {{"mask_dim_sizes", ir::Array{sizes}}});
  return draft.emit("vector.create_mask", indices(draft, sizes), like);
}

namespace {

// A scalar stands for no axes.
Value laneOrVector(ElementType type, const Shape& shape) {
  return shape.empty() ? scalarOf(type) : vectorOf(type, shape);
}

ir::NamedAttribute anyKind(Draft& draft, ElementType type) {
  Random& random = draft.random();
  return {"kind", ir::Keyword{"vector.kind", type.is(kReal) ? random.pick({"add", "add", "mul", "maximumf", "minimumf",
                                                                           "maxnumf", "minnumf"})
                                                            : random.pick({"add", "add", "add", "mul", "minsi", "maxsi",
                                                                           "minui", "maxui", "and", "or", "xor"})}};
}

// Now and then under a mask of this shape.
Value maskable(Draft& draft, const Shape& lanes, std::string_view op, const Values& operands, const Value& result,
               const ir::Attributes& attributes) {
  if (draft.random().chance(0.75)) return draft.emit(op, operands, result, attributes);
  const Value mask = anyMask(draft, lanes);
  draft.open({});
  return draft.emit("vector.mask", {mask}, result, {},
                    {draft.closeRegion("vector.yield", {draft.emit(op, operands, result, attributes)})});
}

Value broadcast(Draft& draft, const Value& x) {
  need((isVector(x) || isScalar(x)) && x.rank() < 4);
  Random& random = draft.random();
  Shape shape = x.shape;
  for (int64_t& extent : shape) extent = extent == 1 ? random.between(1, 3) : extent;
  shape.insert(shape.begin(), random.between(isScalar(x) ? 1 : 0, 2), random.between(1, 3));
  return draft.emit("vector.broadcast", {x}, vectorOf(x.element, shape));
}

struct Position {
  Position(Draft& draft, const Value& x) {
    need(isVector(x));
    const auto rest = x.shape.begin() + anyAxis(draft, x) + 1;
    part = laneOrVector(x.element, {rest, x.shape.end()});
    Ints index = anyIndex(draft, {x.shape.begin(), rest});
    if (draft.random().chance(0.15)) operands.push_back(holding(draft, std::exchange(index.back(), kDynamic)));
    attributes = {{"static_position", ir::Array{index, dtype::i64, true}}};
  }

  Value part;
  Values operands;
  ir::Attributes attributes;
};

Value extracted(Draft& draft, const Value& x) {
  const Position at(draft, x);
  return draft.emit("vector.extract", followedBy({x}, at.operands), at.part, at.attributes);
}

Value inserted(Draft& draft, const Value& x) {
  Value y = x;
  for (int64_t more = draft.random().between(1, 3); more > 0; --more) {
    const Position at(draft, x);
    y = draft.emit("vector.insert", followedBy({draft.partner(at.part), y}, at.operands), x, at.attributes);
  }
  return y;
}

Value reshaped(Draft& draft, const Value& x) {
  need(isVector(x));
  Shape shape = regrouped(draft.random(), x.shape, draft.random().between(1, 4));
  if (draft.random().chance(0.25)) draft.random().shuffle(shape);
  return draft.emit("vector.shape_cast", {x}, x.withShape(shape));
}

Value transposed(Draft& draft, const Value& x) {
  need(isVector(x) && x.rank() > 1);
  const Ints order = shuffledAxes(draft, x.rank());
  return draft.emit("vector.transpose", {x}, x.withShape(math::pick(x.shape, order)),
                    {{"permutation", ir::Array{order}}});
}

Value sliced(Draft& draft, const Value& x) {
  need(isVector(x));
  const Ints offsets = anyIndex(draft, {x.shape.begin(), x.shape.begin() + anyAxis(draft, x) + 1});
  Shape shape = x.shape;
  for (size_t axis = 0; axis < offsets.size(); ++axis)
    shape[axis] = draft.random().between(1, shape[axis] - offsets[axis]);
  const Ints sizes(shape.begin(), shape.begin() + std::ssize(offsets));
  return draft.emit("vector.extract_strided_slice", {x}, x.withShape(shape),
                    {{"offsets", offsets}, {"sizes", sizes}, {"strides", Ints(offsets.size(), 1)}});
}

Value patched(Draft& draft, const Value& x) {
  need(isVector(x));
  const Ints offsets = anyIndex(draft, x.shape);
  Shape shape;
  for (int64_t axis = anyAxis(draft, x); axis < x.rank(); ++axis)
    shape.push_back(draft.random().between(1, x.shape[axis] - offsets[axis]));
  return draft.emit("vector.insert_strided_slice", {draft.partner(x.withShape(shape)), x}, x,
                    {{"offsets", offsets}, {"strides", Ints(shape.size(), 1)}});
}

Value shuffled(Draft& draft, const Value& x) {
  need(isVector(x));
  Random& random = draft.random();
  Shape shape = x.shape;
  if (random.chance(0.2)) {
    shape.back() *= 2;
    return draft.emit("vector.interleave", {x, draft.partner(x)}, x.withShape(shape));
  }
  if (shape.back() % 2 == 0 && random.chance(0.3)) {
    shape.back() /= 2;
    return draft.emitAll("vector.deinterleave", {x}, Values(2, x.withShape(shape)))[0];
  }
  if (random.chance(0.4)) shape[0] = random.between(1, 4);
  const Value other = draft.partner(x.withShape(shape));
  const Ints mask = anyIndex(draft, Shape(random.between(1, 5), x.shape[0] + shape[0]));
  shape[0] = std::ssize(mask);
  return draft.emit("vector.shuffle", {x, other}, x.withShape(shape), {{"mask", ir::Array{mask}}});
}

Value bitcast(Draft& draft, const Value& x) {
  need(isVector(x) && x.element.is(kNumeric) && x.element != dtype::index);
  const ElementType type = anyType(draft, kInteger);
  Shape shape = x.shape;
  need(shape.back() * x.element.bits() % type.bits() == 0);
  shape.back() = shape.back() * x.element.bits() / type.bits();
  return draft.emit("vector.bitcast", {x}, vectorOf(type, shape));
}

Value rebuilt(Draft& draft, const Value& x) {
  need(isVector(x) && elementCount(x.shape) <= 8);
  Random& random = draft.random();
  Values lanes = draft.emitAll("vector.to_elements", {x}, Values(elementCount(x.shape), scalarOf(x.element)));
  if (random.chance(0.5)) random.shuffle(lanes);
  if (random.chance(0.5)) lanes[random.between(0, std::ssize(lanes) - 1)] = draft.partner(lanes[0]);
  return draft.emit("vector.from_elements", lanes, x.withShape(regrouped(random, x.shape, random.between(1, 2))));
}

Value masked(Draft& draft, const Value& x) {
  need(isVector(x));
  Value mask = anyMask(draft, x.shape);
  if (x.rank() == 1 && draft.random().chance(0.3)) {
    const Value positions = draft.emit("vector.step", {}, x.withElement(dtype::index));
    mask = compared(draft, positions,
                    filled(draft, positions, static_cast<double>(draft.random().between(0, x.shape[0]))));
  }
  if (draft.random().chance(0.4)) return draft.random().pick({extracted, reshaped, transposed, sliced})(draft, mask);
  return draft.emit("arith.select", {mask, x, draft.partner(x)}, x);
}

Value reduced(Draft& draft, const Value& x) {
  need(isVector(x) && x.element.is(kNumeric));
  const ir::NamedAttribute kind = anyKind(draft, x.element);
  if (x.rank() == 1 && draft.random().chance(0.6)) {
    const Value lane = scalarOf(x.element);
    return maskable(draft, x.shape, "vector.reduction",
                    draft.random().chance(0.5) ? Values{x} : Values{x, draft.partner(lane)}, lane, {kind});
  }
  const Ints kept = someAxes(draft, x.rank());
  const Value sums = draft.partner(laneOrVector(x.element, math::pick(x.shape, kept)));
  return maskable(draft, x.shape, "vector.multi_reduction", {x, sums}, sums,
                  {kind, {"reduction_dims", ir::Array{math::otherAxes(kept, x.rank())}}});
}

Value scanned(Draft& draft, const Value& x) {
  need(isVector(x) && x.rank() > 1 && x.element.is(kNumeric));
  const int64_t axis = anyAxis(draft, x);
  const Value initial = draft.partner(x.withShape(withoutAxis(x.shape, axis)));
  return draft.emitAll(
      "vector.scan", {x, initial}, {x, initial},
      {anyKind(draft, x.element), {"reduction_dim", axis}, {"inclusive", draft.random().chance(0.5)}})[0];
}

Value outer(Draft& draft, const Value& x) {
  need(isVector(x) && x.element.is(kNumeric));
  if (x.element.is(kReal) && draft.random().chance(0.3))
    return draft.emit("vector.fma", {x, draft.partner(x), draft.partner(x)}, x);
  need(x.rank() == 1);
  const Value other =
      draft.partner(laneOrVector(x.element, Shape(draft.random().pick({0, 1, 1}), draft.random().between(1, 3))));
  const Value like = x.withShape(isScalar(other) ? x.shape : Shape{x.shape[0], other.shape[0]});
  if (draft.random().chance(0.3)) return draft.emit("vector.outerproduct", {x, other}, like);
  return maskable(draft, like.shape, "vector.outerproduct", {x, other, draft.partner(like)}, like,
                  {anyKind(draft, x.element)});
}

Value contracted(Draft& draft, const Value& x) {
  need(isVector(x) && x.rank() <= 3 && x.element.is(kNumeric));
  Random& random = draft.random();
  const int64_t summed = anyAxis(draft, x);
  Shape extents = x.shape;
  Ints theirs;
  Ints kept;
  for (int64_t loop = 0; loop < x.rank(); ++loop) {
    const bool isShared = loop == summed || random.chance(0.25);
    if (isShared) theirs.push_back(loop);
    if (loop != summed && (!isShared || random.chance(0.7))) kept.push_back(loop);
  }
  if (random.chance(0.7)) {
    theirs.push_back(x.rank());
    kept.push_back(x.rank());
    extents.push_back(random.between(1, 3));
  }
  random.shuffle(theirs);
  if (random.chance(0.3)) random.shuffle(kept);
  const int64_t loops = std::ssize(extents);
  std::vector<ir::Keyword> iterators(loops, {"vector.iterator_type", "reduction"});
  for (const int64_t loop : kept) iterators[loop].value = "parallel";
  ir::Attributes attributes{{"indexing_maps", std::vector{projection(loops, math::sequence(x.rank())),
                                                          projection(loops, theirs), projection(loops, kept)}},
                            {"iterator_types", iterators}};
  if (random.chance(0.25)) attributes.push_back(anyKind(draft, x.element));
  const Value other = draft.partner(x.withShape(math::pick(extents, theirs)));
  const Value sums = draft.partner(laneOrVector(x.element, math::pick(extents, kept)));
  return maskable(draft, extents, "vector.contract", {x, other, sums}, sums, attributes);
}

Value elementwise(Draft& draft, const Value& x) {
  need(isVector(x) || isScalar(x));
  return draft.random().chance(0.25) ? converted(draft, x, anyType(draft)) : varied(draft, x);
}

Value firstArgument(Random& random, ElementType type) {
  Shape shape(random.pick({1, 1, 1, 2, 2, 2, 3}));
  for (int64_t& extent : shape) extent = random.between(1, 4);
  return vectorOf(type, shape);
}

}  // namespace
}  // namespace upstream

Dialect vectorDialect() {
  using namespace upstream;
  const std::vector<Step> own =
      stepsOf<broadcast, broadcast, extracted, extracted, inserted, reshaped, reshaped, transposed, transposed, sliced,
              patched, shuffled, bitcast, rebuilt, masked, reduced, reduced, scanned, outer, contracted, elementwise>();
  return dialectOf("vector", Type::Form::vector, joined({own, transferSteps()}), firstArgument);
}

}  // namespace assay::fuzz
