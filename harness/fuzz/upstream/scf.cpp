// Steps of `scf`: loops, branches and calls, whose bodies are grown as the entry is, and the memory that they share.
#include <algorithm>

#include "harness/fuzz/upstream/steps.h"

namespace assay::fuzz {
namespace upstream {
namespace {

constexpr std::string_view kYield = "scf.yield";
constexpr int64_t kCells = 6;

// The bounds and the step of a loop of a few trips, or of none.
Values anyRange(Draft& draft, ElementType type) {
  Random& random = draft.random();
  const int64_t lower = random.chance(0.5) ? 0 : random.between(-4, 4);
  const int64_t step = random.pick({1, 1, 2, 3, 4});
  return {holding(draft, lower, type), holding(draft, lower + random.between(-2, 9), type),
          random.chance(0.8) ? integerConstant(draft, step, type) : holding(draft, step, type)};
}

// What bodies commonly make of their counter.
Value fromCounter(Draft& draft, const Value& counter, const Values& range, const Value& invariant) {
  Random& random = draft.random();
  if (random.chance(0.3)) return counter;
  if (counter.element != dtype::index || random.chance(0.7))
    return draft.emit(
        random.pick({"arith.addi", "arith.muli", "arith.muli", "arith.subi", "arith.minsi", "arith.maxui"}),
        {counter, invariant}, counter);
  const ir::AffineSketch left{
      1, 2, {random.chance(0.7) ? symbol(1) : literal(random.between(1, 4)), symbol(0) + dimension(0) * literal(-1)}};
  return draft.emit(random.pick({"affine.min", "affine.min", "affine.max"}), {counter, range[1], range[2]}, counter,
                    {{"map", left}});
}

Values anyState(Draft& draft, const Value& x) {
  need(!isMemref(x));
  Values state{x};
  for (int more = draft.random().pick({0, 0, 0, 1, 1, 2}); more > 0; --more) state.push_back(draft.partner(x));
  return state;
}

// The first value is worked on. The others pass, change places, or become what they were at first.
Values nextState(Draft& draft, Values state, const Values& initial, const Value& position) {
  Random& random = draft.random();
  Value first = random.chance(0.8) ? mixed(draft, state[0], position) : state[0];
  if (state.size() > 1 && random.chance(0.6)) first = combined(draft, first, state[1]);
  if (random.chance(0.5)) first = grown(draft, first);
  const Values old = state;
  for (size_t i = 1; i < state.size(); ++i) state[i] = random.pick({old[i], old[i - 1], initial[i], initial[0], first});
  state[0] = first;
  return state;
}

Value counted(Draft& draft, const Value& x) {
  const Values state = anyState(draft, x);
  const Value counter =
      scalarOf(draft.random().chance(0.75) ? dtype::index : draft.random().pick({dtype::i8, dtype::i32, dtype::i64}));
  const Values range = anyRange(draft, counter.element);
  const Value invariant = holding(draft, draft.random().between(-3, 5), counter.element);
  const Values inner = draft.open(followedBy({counter}, state));
  const Value position = fromCounter(draft, inner[0], range, invariant);
  const ir::RegionSketch body =
      draft.closeRegion(kYield, nextState(draft, {inner.begin() + 1, inner.end()}, state, position));
  return draft.emitAll("scf.for", followedBy(range, state), state, {}, {body})[0];
}

Value conditional(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Values carried = anyState(draft, x);
  const Values range = anyRange(draft, random.pick({dtype::index, dtype::i32}));
  const Values state = followedBy(carried, {range[0]});
  Values inner = draft.open(state);
  const int64_t less = random.pick({2, 2, 2, 3, 6});  // slt, sle or ult
  const Value goesOn = draft.emit("arith.cmpi", {inner.back(), range[1]}, scalarOf(dtype::i1), {{"predicate", less}});
  if (random.chance(0.3)) inner[0] = varied(draft, inner[0]);
  if (carried.size() > 1 && random.chance(0.3)) std::swap(inner[0], inner[1]);
  const ir::RegionSketch before = draft.closeRegion("scf.condition", followedBy({goesOn}, inner));
  inner = draft.open(state);
  Values next = nextState(draft, {inner.begin(), inner.end() - 1}, carried, inner.back());
  next.push_back(draft.emit("arith.addi", {inner.back(), range[2]}, inner.back()));
  return draft.emitAll("scf.while", state, state, {}, {before, draft.closeRegion(kYield, next)})[0];
}

Value anyCondition(Draft& draft, const Value& x) {
  if (isScalar(x) && draft.random().chance(0.5)) return compared(draft, x, draft.partner(x));
  return draft.partner(scalarOf(dtype::i1));
}

Value branch(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Values state = anyState(draft, x);
  const bool byIndex = random.chance(0.25);
  const Value choice = byIndex ? holding(draft, random.between(0, 3)) : anyCondition(draft, x);
  Ints cases{0, 1, 2, -1};
  random.shuffle(cases);
  cases.resize(byIndex ? random.between(0, 2) : 1);
  ir::Regions arms;
  for (size_t i = 0; i <= cases.size(); ++i) {
    draft.open({});
    Values results = state;
    if (random.chance(0.3)) random.shuffle(results);
    if (random.chance(0.7)) results[0] = grown(draft, random.chance(0.3) ? mixed(draft, x, choice) : x);
    arms.push_back(draft.closeRegion(kYield, results));
  }
  if (byIndex) return draft.emitAll("scf.index_switch", {choice}, state, {{"cases", ir::Array{cases}}}, arms)[0];
  return draft.emitAll("scf.if", {choice}, state, {}, arms)[0];
}

Value call(Draft& draft, const Value& x) {
  const Values state = anyState(draft, x);
  if (draft.random().chance(0.3)) {
    draft.open({});
    return draft.emit("scf.execute_region", {}, x, {}, {draft.closeRegion(kYield, {grown(draft, x)})});
  }
  Values inner = draft.openIsolated(state);
  inner[0] = grown(draft, inner[0]);
  const ir::Attributes callee{{"callee", draft.closeFunction(inner)}};
  Values results = draft.emitAll("func.call", state, state, callee);
  if (draft.random().chance(0.3)) results = draft.emitAll("func.call", results, state, callee);
  return combined(draft, results[0], x);
}

Value reduction(Draft& draft, const Value& x) {
  need(isScalar(x));
  const int64_t rank = draft.random().between(1, 2);
  Values operands(3 * rank);
  for (int64_t axis = 0; axis < rank; ++axis) {
    for (int64_t part = 0; const Value& value : anyRange(draft, dtype::index)) operands[rank * part++ + axis] = value;
  }
  Value term = x;
  for (const Value& counter : draft.open(Values(rank, scalarOf(dtype::index)))) term = mixed(draft, term, counter);
  const Values pair = draft.open({x, x});
  const ir::RegionSketch fold =
      draft.closeRegion("scf.reduce.return", {draft.emit(anyFold(draft, x.element), pair, x)});
  return draft.emit("scf.parallel", followedBy(operands, {x}), x, {segments({rank, rank, rank, 1})},
                    {draft.closeRegion("scf.reduce", {term}, {fold})});
}

// A variable on the stack, which a branch or a loop changes.
Value variable(Draft& draft, const Value& x) {
  need(isScalar(x));
  Random& random = draft.random();
  const Value cell =
      draft.emit("memref.alloca", {}, memrefOf(x.element, Shape(random.between(0, 1), 2)), {segments({0, 0})});
  const auto place = [&] { return followedBy({cell}, indices(draft, anyIndex(draft, cell.shape))); };
  const auto update = [&] {
    draft.emitAll("memref.store", followedBy({varied(draft, draft.emit("memref.load", place(), x))}, place()), {});
  };
  math::forEachIndex(cell.shape, [&](const Ints& index) {
    draft.emitAll("memref.store", followedBy({draft.partner(x), cell}, indices(draft, index)), {});
  });
  for (int64_t more = random.between(1, 2); more > 0; --more) {
    const bool loops = random.chance(0.4);
    const Values operands = loops ? anyRange(draft, dtype::index) : Values{anyCondition(draft, x)};
    ir::Regions regions;
    for (int arm = loops ? 1 : 0; arm < 2; ++arm) {
      draft.open(loops ? Values{operands[0]} : Values());
      if (random.chance(0.8)) update();
      regions.push_back(draft.closeRegion(kYield, {}));
    }
    draft.emitAll(loops ? "scf.for" : "scf.if", operands, {}, {}, regions);
  }
  return draft.emit("memref.load", place(), x);
}

// Loops over the same range, each of which writes one buffer from the other.
Value sweeps(Draft& draft, const Value& x) {
  need(isScalar(x) && draft.depth() == 0);
  Random& random = draft.random();
  const Value like = memrefOf(x.element, {kCells});
  Values buffers{draft.argument(like), draft.argument(like)};
  const Values range = indices(draft, {random.between(0, 1), random.between(3, kCells - 1), random.between(1, 2)});
  const int64_t kind = random.between(0, 3);
  for (int64_t more = random.between(1, 2); more > 0; --more) {
    Value counter = draft.open({range[0]})[0];
    const auto nearby = [&] {
      if (random.chance(0.7)) return counter;
      return draft.emit(
          random.pick({"arith.addi", "arith.subi"}),
          {random.chance(0.7) ? counter : range[1], random.chance(0.5) ? counter : integerConstant(draft, 1)}, counter);
    };
    const Value value = varied(draft, mixed(draft, draft.emit("memref.load", {buffers[0], nearby()}, x), counter));
    draft.emitAll("memref.store", {value, buffers[1], nearby()}, {});
    if (kind == 0) {
      draft.emitAll("scf.for", range, {}, {}, {draft.closeRegion(kYield, {})});
    } else if (kind == 1) {
      const ir::Array given{{kDynamic}, dtype::i64, true};
      draft.emitAll(
          "scf.forall", range, {},
          {segments({1, 1, 1, 0}), {"staticLowerBound", given}, {"staticUpperBound", given}, {"staticStep", given}},
          {draft.closeRegion("scf.forall.in_parallel", {}, {ir::RegionSketch()})});
    } else {
      draft.emitAll("scf.parallel", range, {}, {segments({1, 1, 1, 0})}, {draft.closeRegion("scf.reduce", {})});
    }
    if (random.chance(0.7)) std::swap(buffers[0], buffers[1]);
  }
  return x;
}

}  // namespace

std::vector<Step> controlSteps() { return stepsOf<counted, counted, counted, conditional, branch, branch, call>(); }

}  // namespace upstream

Dialect scfDialect() {
  using namespace upstream;
  const std::vector<Step> control = joined({controlSteps(), stepsOf<reduction, variable, sweeps>()});
  Dialect dialect = dialectOf("scf", Type::Form::scalar, joined({control, control, arithSteps()}), anyScalar);
  dialect.types = {dtype::i32, dtype::i32, dtype::i32, dtype::index, dtype::index,
                   dtype::i8,  dtype::i64, dtype::i1,  dtype::f32};
  dialect.mostSteps = 3;
  return dialect;
}

}  // namespace assay::fuzz
