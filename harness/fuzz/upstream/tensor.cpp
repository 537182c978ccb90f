// Steps of `tensor`, with the updates in place and the loops over slices that bufferization must get right.
#include <algorithm>

#include "harness/fuzz/upstream/steps.h"

namespace assay::fuzz::upstream {
namespace {

// Some elements of a tensor.
struct Box {
  Box(Draft& draft, const Shape& whole) {
    Random& random = draft.random();
    for (const int64_t extent : whole) {
      const bool isCut = random.chance(0.6);
      const int64_t offset = isCut ? random.between(0, extent - 1) : 0;
      strides.push_back(isCut ? random.pick({1, 1, 1, 2}) : 1);
      sizes.push_back(isCut ? random.between(1, (extent - offset - 1) / strides.back() + 1) : extent);
      offsets.push_back(isCut && random.chance(0.2) ? kDynamic : offset);
      if (offsets.back() == kDynamic) operands.push_back(holding(draft, offset));
    }
    dropsOnes = random.chance(0.25);
  }

  Shape shape() const {
    Shape kept = sizes;
    if (dropsOnes) std::erase(kept, 1);
    return kept;
  }

  ir::Attributes attributes(Ints tensors) const {
    tensors.insert(tensors.end(), {std::ssize(operands), 0, 0});
    return {{"static_offsets", ir::Array{offsets, dtype::i64, true}},
            {"static_sizes", ir::Array{sizes}},
            {"static_strides", ir::Array{strides}},
            segments(tensors)};
  }

  Value read(Draft& draft, const Value& x) const {
    return draft.emit("tensor.extract_slice", followedBy({x}, operands), x.withShape(shape()), attributes({1}));
  }

  Value write(Draft& draft, const Value& part, const Value& x) const {
    return draft.emit("tensor.insert_slice", followedBy({part, x}, operands), x, attributes({1, 1}));
  }

  Ints offsets;
  Ints sizes;
  Ints strides;
  Values operands;
  bool dropsOnes;
};

Value sliced(Draft& draft, const Value& x) {
  need(isTensor(x));
  return Box(draft, x.shape).read(draft, x);
}

Value updated(Draft& draft, const Value& x) {
  need(isTensor(x));
  Random& random = draft.random();
  Box box(draft, x.shape);
  const Value part = random.chance(0.3) ? draft.partner(x.withShape(box.shape())) : grown(draft, box.read(draft, x));
  if (box.operands.empty() && random.chance(0.3)) std::ranges::fill(box.offsets, 0);
  const Value y = box.write(draft, part, random.chance(0.7) ? x : draft.partner(x));
  // The old value lives on.
  return random.chance(0.3) ? combined(draft, y, x) : y;
}

// A loop that updates one row on each trip, or always the same box.
Value swept(Draft& draft, const Value& x) {
  need(isTensor(x));
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  const Values range = indices(draft, {0, random.between(0, x.shape[axis]), 1});
  Box box(draft, x.shape);
  const Values inner = draft.open({range[0], x});
  if (box.operands.empty() && random.chance(0.6)) {
    box.offsets[axis] = kDynamic;
    box.sizes[axis] = 1;
    box.operands = {inner[0]};
  }
  Value part = mixed(draft, box.read(draft, random.chance(0.8) ? inner[1] : x), inner[0]);
  if (random.chance(0.3))
    part = mixed(draft, part,
                 draft.emit("tensor.extract", followedBy({inner[1]}, indices(draft, anyIndex(draft, x.shape))),
                            scalarOf(x.element)));
  const Value next = box.write(draft, part, inner[1]);
  return draft.emit("scf.for", followedBy(range, {x}), x, {}, {draft.closeRegion("scf.yield", {next})});
}

Value padded(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() > 0);
  Random& random = draft.random();
  Ints low;
  Ints high;
  Shape shape;
  for (const int64_t extent : x.shape) {
    low.push_back(random.pick({0, 0, 1, 2}));
    high.push_back(random.pick({0, 0, 1, 2}));
    shape.push_back(low.back() + extent + high.back());
  }
  Value filler = draft.partner(scalarOf(x.element));
  const Values position = draft.open(Values(x.rank(), scalarOf(dtype::index)));
  if (random.chance(0.2)) filler = mixed(draft, filler, random.pick(position));
  return draft.emit("tensor.pad", {x}, x.withShape(shape),
                    {{"static_low", ir::Array{low}}, {"static_high", ir::Array{high}}, segments({1, 0, 0})},
                    {draft.closeRegion("tensor.yield", {filler})});
}

Value collapsed(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() > 1);
  std::vector<Ints> groups;
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (axis == 0 || draft.random().chance(0.4)) {
      groups.emplace_back();
      shape.push_back(1);
    }
    groups.back().push_back(axis);
    shape.back() *= x.shape[axis];
  }
  need(shape.size() < x.shape.size());
  return draft.emit("tensor.collapse_shape", {x}, x.withShape(shape), {{"reassociation", groups}});
}

Value expanded(Draft& draft, const Value& x) {
  need(isTensor(x) && x.rank() > 0 && x.rank() < 4);
  std::vector<Ints> groups;
  Shape shape;
  for (const int64_t extent : x.shape) {
    groups.emplace_back();
    for (const int64_t part : regrouped(draft.random(), {extent}, draft.random().between(1, 2))) {
      groups.back().push_back(std::ssize(shape));
      shape.push_back(part);
    }
  }
  need(shape.size() > x.shape.size());
  return draft.emit("tensor.expand_shape", {x}, x.withShape(shape),
                    {{"reassociation", groups}, {"static_output_shape", ir::Array{shape}}});
}

Value concatenated(Draft& draft, const Value& x) {
  need(isTensor(x));
  const int64_t axis = anyAxis(draft, x);
  Shape shape = x.shape;
  shape[axis] = draft.random().between(1, 3);
  Values parts{x, draft.partner(x.withShape(shape))};
  draft.random().shuffle(parts);
  shape[axis] += x.shape[axis];
  return draft.emit("tensor.concat", parts, x.withShape(shape), {{"dim", axis}});
}

Value poked(Draft& draft, const Value& x) {
  need(isTensor(x));
  Value element =
      draft.emit("tensor.extract", followedBy({x}, indices(draft, anyIndex(draft, x.shape))), scalarOf(x.element));
  if (draft.random().chance(0.4)) return element;
  return draft.emit("tensor.insert", followedBy({varied(draft, element), x}, indices(draft, anyIndex(draft, x.shape))),
                    x);
}

Value generated(Draft& draft, const Value& x) {
  need(isScalar(x));
  const Value like{x.element, Shape(draft.random().between(1, 2), 2)};
  if (draft.random().chance(0.5)) {
    Values elements{x};
    while (std::ssize(elements) < elementCount(like.shape)) elements.push_back(draft.partner(x));
    return draft.emit("tensor.from_elements", elements, like);
  }
  Value element = x;
  for (const Value& position : draft.open(Values(like.rank(), scalarOf(dtype::index))))
    element = mixed(draft, element, position);
  return draft.emit("tensor.generate", {}, like, {}, {draft.closeRegion("tensor.yield", {element})});
}

}  // namespace

std::vector<Step> tensorSteps() {
  return stepsOf<sliced, sliced, updated, updated, swept, padded, collapsed, expanded, concatenated, poked,
                 generated>();
}

}  // namespace assay::fuzz::upstream
