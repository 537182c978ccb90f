// Reads and updates at indices that are values, in range and out of it. A compiler updates in place where it can.
#include <algorithm>
#include <set>

#include "harness/fuzz/stablehlo/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz::hlo {
namespace {

ElementType anyIndexType(Draft& draft) {
  using namespace dtype;
  return draft.random().pick({i32, i32, i32, i32, i64, i64, i8, i16, u8, u32, u64});
}

// From 0 to `last`, or with `strays` now and then beyond either end.
int64_t anyIndex(Random& random, ElementType type, int64_t last, bool strays) {
  if (!strays || random.chance(0.5)) return random.between(0, last);
  if (random.chance(0.9))
    return type.is(kSigned) && random.chance(0.5) ? random.between(-3, -1) : last + random.between(1, 3);
  return random.pick<int64_t>({type.lowestInteger(), static_cast<int64_t>(type.highestInteger())});
}

// Mostly whole along each axis.
Shape windowIn(Draft& draft, const Shape& shape) {
  Shape window = shape;
  for (int64_t& extent : window)
    extent = extent > 0 && draft.random().chance(0.6) ? draft.random().between(1, extent) : extent;
  return window;
}

Values startsOf(Draft& draft, const Value& x, const Shape& window) {
  const ElementType type = anyIndexType(draft);
  const bool strays = draft.random().chance(0.4);
  Values starts;
  for (const int64_t axis : math::sequence(x.rank())) {
    const int64_t start = anyIndex(draft.random(), type, x.shape[axis] - window[axis], strays);
    starts.push_back(draft.random().chance(0.1) ? draft.partner({type}) : holding(draft, fromScalar(type, start)));
  }
  return starts;
}

Value readAt(Draft& draft, const Value& x, const Shape& window, Values starts) {
  starts.insert(starts.begin(), x);
  return draft.emit("stablehlo.dynamic_slice", starts, {x.element, window}, {{"slice_sizes", ir::Array{window}}});
}

Value writtenAt(Draft& draft, const Value& x, const Value& update, Values starts) {
  starts.insert(starts.begin(), {x, update});
  return draft.emit("stablehlo.dynamic_update_slice", starts, x);
}

Value dynamicSlice(Draft& draft, const Value& x) {
  need(x.rank() > 0);
  const Shape window = windowIn(draft, x.shape);
  return readAt(draft, x, window, startsOf(draft, x, window));
}

// `x` is the target or the update.
Value dynamicUpdate(Draft& draft, const Value& x) {
  need(x.rank() > 0);
  Value other{x.element, windowIn(draft, x.shape)};
  if (draft.random().chance(0.6)) {
    other = operandFor(draft, other);
    return writtenAt(draft, x, other, startsOf(draft, x, other.shape));
  }
  other.shape = x.shape;
  other.shape[anyAxis(draft, x)] += draft.random().between(1, 3);
  other = operandFor(draft, other);
  return writtenAt(draft, other, x, startsOf(draft, other, x.shape));
}

// Writes back what it computes from a part of the target, at the same place or another.
Value readModifyWrite(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const int64_t axis = anyAxis(draft, x);
  const Shape window = windowIn(draft, x.shape);
  const int64_t start = random.between(0, x.shape[axis] - window[axis]);
  const bool isStatic = random.chance(0.4);
  Values starts = isStatic ? Values() : startsOf(draft, x, window);
  Value part = isStatic ? sliced(draft, x, axis, start, start + window[axis]) : readAt(draft, x, window, starts);
  for (int64_t i = random.between(0, 2); i > 0; --i) part = random.pick<Move>({unary, binary, rearranged})(draft, part);
  need(part.element == x.element);
  if (isStatic || random.chance(0.5)) starts = startsOf(draft, x, part.shape);
  return writtenAt(draft, x, part, starts);
}

// Reads or writes again where it has just written, or near there.
Value afterWrite(Draft& draft, const Value& x) {
  need(x.rank() > 0);
  const Value update = operandFor(draft, {x.element, windowIn(draft, x.shape)});
  Values starts = startsOf(draft, x, update.shape);
  const Value y = writtenAt(draft, x, update, starts);
  const Shape window = draft.random().chance(0.5) ? update.shape : windowIn(draft, x.shape);
  if (draft.random().chance(0.4)) starts = startsOf(draft, x, window);
  if (draft.random().chance(0.5)) return readAt(draft, y, window, starts);
  return writtenAt(draft, y, operandFor(draft, {x.element, window}), starts);
}

// The windows that a gather reads and a scatter writes.
struct Windows {
  Windows(Draft& draft, const Value& x);

  // The dimension numbers, under one op's names for their fields.
  ir::Record record(const char* op, const std::array<const char*, 5>& names) const {
    return {"stablehlo",
            op,
            {{names[0], offsets},
             {names[1], collapsed},
             {names[2], batching},
             {names[3], batchingOfIndices},
             {names[4], indexed},
             {"index_vector_dim", vectorAxis}}};
  }

  Shape sizes;
  Ints offsets;
  Ints collapsed;
  Ints batching;
  Ints batchingOfIndices;
  Ints indexed;
  int64_t vectorAxis = 0;
  Tensor indices;
  Shape shape;              // of all windows together
  bool areDisjoint = true;  // for certain
};

Windows::Windows(Draft& draft, const Value& x) : sizes(windowIn(draft, x.shape)) {
  Random& random = draft.random();
  need(x.rank() > 0 && elementCount(x.shape) > 0);
  Shape batch(random.pick({0, 1, 1, 1, 2}));
  for (int64_t& extent : batch) extent = random.between(1, 4);
  Shape kept;
  for (const int64_t axis : shuffledAxes(draft, x.rank())) {
    if (!indexed.empty() && batching.empty() && random.chance(0.2)) {
      batching = {axis};
      batchingOfIndices = {random.between(0, std::ssize(batch))};
      batch.insert(batch.begin() + batchingOfIndices[0], x.shape[axis]);
      sizes[axis] = 1;
    } else if (indexed.empty() || random.chance(0.3)) {
      indexed.push_back(axis);
      if (random.chance(0.6)) sizes[axis] = 1;
    }
  }
  for (const int64_t axis : math::otherAxes(batching, x.rank())) {
    const bool collapses = sizes[axis] == 1 && random.chance(0.7);
    collapses ? collapsed.push_back(axis) : kept.push_back(sizes[axis]);
  }
  shape = batch;
  for (const int64_t extent : kept) {
    const int64_t least = offsets.empty() ? 0 : offsets.back() + 1;
    offsets.push_back(random.chance(0.6) ? std::ssize(shape) : random.between(least, std::ssize(shape)));
    shape.insert(shape.begin() + offsets.back(), extent);
  }

  const ElementType type = anyIndexType(draft);
  const bool strays = random.chance(0.3);
  const int64_t count = elementCount(batch);
  vectorAxis = random.chance(0.7) ? std::ssize(batch) : random.between(0, std::ssize(batch));
  const int64_t inner = elementCount(Shape(batch.begin() + vectorAxis, batch.end()));
  Ints numbers(count * indexed.size());
  std::set<Ints> seen;
  for (int64_t i = 0; i < count; ++i) {
    Ints start;
    for (const int64_t axis : indexed) {
      const int64_t at = (i / inner * std::ssize(indexed) + std::ssize(start)) * inner + i % inner;
      start.push_back(numbers[at] = anyIndex(random, type, x.shape[axis] - sizes[axis], strays));
      areDisjoint = areDisjoint && (count == 1 || sizes[axis] == 1);
    }
    areDisjoint = seen.insert(start).second && areDisjoint;
  }
  for (int64_t& axis : batchingOfIndices) axis += axis >= vectorAxis ? 1 : 0;
  if (indexed.size() > 1 || vectorAxis < std::ssize(batch) || random.chance(0.7))
    batch.insert(batch.begin() + vectorAxis, std::ssize(indexed));
  indices = fromVector(type, batch, numbers);
}

Value gathered(Draft& draft, const Value& x, const Windows& windows, const Value& indices) {
  const ir::Record numbers = windows.record("gather", {"offset_dims", "collapsed_slice_dims", "operand_batching_dims",
                                                       "start_indices_batching_dims", "start_index_map"});
  return draft.emit("stablehlo.gather", {x, indices}, {x.element, windows.shape},
                    {{"dimension_numbers", numbers}, {"slice_sizes", ir::Array{windows.sizes}}});
}

Value gather(Draft& draft, const Value& x) {
  const Windows windows(draft, x);
  return gathered(draft, x, windows, holding(draft, windows.indices));
}

// Updates may come in any order, so only windows that do not meet are overwritten.
Value scatter(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Windows windows(draft, x);
  const Value indices = !windows.areDisjoint ? holding(draft, windows.indices)
                        : random.chance(0.5) ? draft.constantOf(windows.indices)
                                             : hidden(draft, windows.indices);
  const Value updates =
      random.chance(0.25) ? gathered(draft, x, windows, indices) : operandFor(draft, {x.element, windows.shape});
  ir::RegionSketch body;
  if (windows.areDisjoint && random.chance(0.7)) {
    const Values pair = draft.openIsolated({{x.element}, {x.element}});
    const Value result = random.chance(0.7) ? pair[1] : combined(draft, pair[0], pair[1]);
    need(result.element == x.element);
    body = draft.closeRegion(kReturn, {result});
  } else {
    body = anyFold(draft, x.element).body;
  }
  const ir::Record numbers =
      windows.record("scatter", {"update_window_dims", "inserted_window_dims", "input_batching_dims",
                                 "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"});
  const bool isUnique = windows.areDisjoint && random.chance(0.5);
  return draft.emit("stablehlo.scatter", {x, indices, updates}, x,
                    {{"scatter_dimension_numbers", numbers}, {"unique_indices", isUnique}}, {body});
}

}  // namespace

std::vector<Step> indexingSteps() {
  return stepsOf<dynamicSlice, dynamicSlice, dynamicUpdate, readModifyWrite, readModifyWrite, afterWrite, gather,
                 gather, scatter, scatter>();
}

}  // namespace assay::fuzz::hlo
