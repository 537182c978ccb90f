// Branches, loops and calls, whose bodies are grown as the entry is.
#include <utility>

#include "harness/fuzz/stablehlo/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz::hlo {
namespace {

Value branch(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const bool byIndex = random.chance(0.5);
  Value choice{byIndex ? dtype::i32 : dtype::i1};
  choice = random.chance(0.25) ? converted(draft, reduced(draft, x, math::sequence(x.rank())), choice.element)
                               : draft.partner(choice);
  ir::Regions arms;
  for (int64_t i = byIndex ? random.between(1, 3) : 2; i > 0; --i) {
    draft.open({});
    arms.push_back(draft.closeRegion(kReturn, {random.chance(0.3) ? x : grown(draft, x)}));
  }
  return draft.emit(byIndex ? "stablehlo.case" : "stablehlo.if", {choice}, x, {}, arms);
}

// Reads the row at the counter and writes what comes of it to that row or the first, as a scan does.
Value scanned(Draft& draft, const Value& x, const Value& counter) {
  const int64_t axis = anyAxis(draft, x);
  need(x.shape[axis] > 0);
  Value row{x.element, x.shape};
  row.shape[axis] = 1;
  Values operands(x.rank() + 1, filled(draft, counter, 0));
  operands[0] = x;
  operands[axis + 1] = counter;
  row = draft.emit("stablehlo.dynamic_slice", operands, row, {{"slice_sizes", ir::Array{row.shape}}});
  if (draft.random().chance(0.3)) operands[axis + 1] = apply(draft, "add", {counter, draft.constant(counter)});
  operands.insert(operands.begin() + 1, grown(draft, row));
  return draft.emit("stablehlo.dynamic_update_slice", operands, x);
}

// It makes up to four trips. The counter goes up or down from any start, since compilers work out the trip count.
Value loop(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value index{random.pick({dtype::i32, dtype::i32, dtype::i32, dtype::i64, dtype::i8, dtype::u32})};
  const int64_t stride = index.element.is(kSigned) ? random.pick({1, 1, 1, 2, 3, -1, -2}) : random.between(1, 2);
  const int64_t start = random.chance(0.6) ? 0 : random.between(index.element.is(kSigned) ? -3 : 0, 3);
  const int64_t end = start + (stride > 0 ? 1 : -1) * random.between(0, 3 * std::abs(stride));
  const bool swaps = random.chance(0.25);
  Values state{x, filled(draft, index, static_cast<double>(start))};
  if (swaps) {
    state.push_back(draft.partner(x));
    need(state[2].type() == x.type());
  }

  Values inner = draft.open(state);
  const Value limit = holding(draft, fromScalar(index.element, end));
  const bool isMirrored = random.chance(0.2);
  const char* direction = (stride > 0) != isMirrored ? random.pick({"LT", "LT", "LE"}) : random.pick({"GT", "GE"});
  const ir::RegionSketch condition = draft.closeRegion(
      kReturn,
      {isMirrored ? compared(draft, limit, inner[1], direction) : compared(draft, inner[1], limit, direction)});

  // The body's arguments hold other values on each trip.
  for (Value& value : state) value.sample = {};
  inner = draft.open(state);
  Values next = inner;
  next[0] = random.chance(0.25) ? scanned(draft, inner[0], inner[1]) : grown(draft, inner[0]);
  next[1] = apply(draft, "add", {inner[1], filled(draft, index, static_cast<double>(stride))});
  if (swaps) next[2] = std::exchange(next[0], inner[2]);
  return draft.emitAll("stablehlo.while", state, state, {}, {condition, draft.closeRegion(kReturn, next)})[0];
}

Value call(Draft& draft, const Value& x) {
  const Value argument = draft.openIsolated({x})[0];
  return draft.emit("func.call", {x}, x, {{"callee", draft.closeFunction({grown(draft, argument)})}});
}

}  // namespace

std::vector<Step> controlSteps() { return stepsOf<branch, loop, loop, call>(); }

}  // namespace assay::fuzz::hlo
