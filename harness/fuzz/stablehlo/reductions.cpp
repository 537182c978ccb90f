// Ops with a body that folds or compares elements.
#include <algorithm>
#include <cmath>

#include "harness/fuzz/stablehlo/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz::hlo {
namespace {

Tensor identityOf(std::string_view op, ElementType type) {
  if (op == "multiply") return fromScalar(type, 1.0);
  if (op == "and") return fromScalar<int64_t>(type, -1);
  if (op == "maximum") return fromScalar<double>(type, -INFINITY);
  return fromScalar<double>(type, op == "minimum" ? INFINITY : 0);
}

// A comparison of the first pair of the arguments, which are two of each type.
ir::RegionSketch comparator(Draft& draft, const Values& operands, const char* direction) {
  need(!operands[0].element.is(kComplex));
  Values arguments;
  for (const Value& operand : operands) arguments.insert(arguments.end(), 2, {operand.element});
  arguments = draft.openIsolated(arguments);
  return draft.closeRegion(kReturn, {compared(draft, arguments[0], arguments[1], direction)});
}

Value reduce(Draft& draft, const Value& x) {
  const Value y = draft.random().chance(0.3) ? moved(draft, x) : x;
  const Value z = reduced(draft, y, draft.random().chance(0.5) ? Ints{anyAxis(draft, y)} : someAxes(draft, y.rank()));
  return z.rank() > 0 && draft.random().chance(0.2) ? reduced(draft, z, {anyAxis(draft, z)}) : z;
}

// Joins each element with the fold of its row, as a softmax or a normalisation does.
Value normalize(Draft& draft, const Value& x) {
  const Ints axes{anyAxis(draft, x)};
  return combined(draft, x, broadcast(draft, reduced(draft, x, axes), x.shape, math::otherAxes(axes, x.rank())));
}

// The extreme element and its first position.
Value argExtreme(Draft& draft, const Value& x) {
  need(x.element.is(kInteger | kReal) && !draft.specials());
  const int64_t axis = anyAxis(draft, x);
  const bool greatest = draft.random().chance(0.5);
  const Values operands{x, iota(draft, x.withElement(dtype::i32), axis),
                        draft.constantOf(identityOf(greatest ? "maximum" : "minimum", x.element)),
                        draft.constantOf(identityOf("minimum", dtype::i32))};
  const Values in = draft.openIsolated({{x.element}, {dtype::i32}, {x.element}, {dtype::i32}});
  const Value tie = apply(draft, "and", {compared(draft, in[0], in[2], "EQ"), compared(draft, in[1], in[3], "LT")});
  const Value wins = apply(draft, "or", {compared(draft, in[0], in[2], greatest ? "GT" : "LT"), tie});
  const ir::RegionSketch body =
      draft.closeRegion(kReturn, {draft.emit("stablehlo.select", {wins, in[0], in[2]}, in[0]),
                                  draft.emit("stablehlo.select", {wins, in[1], in[3]}, in[1])});
  const Shape shape = withoutAxis(x.shape, axis);
  return draft.emitAll("stablehlo.reduce", operands, {{x.element, shape}, {dtype::i32, shape}},
                       {{"dimensions", ir::Array{Ints{axis}}}}, {body})[0];
}

struct Window {
  Window(Draft& draft, const Value& x) : sizes(x.rank(), 1), strides(sizes), padding(2 * x.rank()) {
    Random& random = draft.random();
    axes = random.chance(0.5) ? Ints{anyAxis(draft, x)} : someAxes(draft, x.rank());
    for (const int64_t axis : axes) {
      sizes[axis] = random.chance(0.2) ? std::max<int64_t>(x.shape[axis], 1) : random.between(1, 3);
      strides[axis] = random.pick({1, 1, 2, 3});
      for (const int64_t side : {0, 1})
        padding[2 * axis + side] = random.chance(0.5) ? random.between(0, sizes[axis] - 1) : 0;
    }
  }

  ir::Attributes attributes() const {
    return {{"window_dimensions", ir::Array{sizes}}, {"window_strides", ir::Array{strides}}, paddingOf(padding)};
  }

  Ints axes;  // along which it is more than one element at each place
  Ints sizes;
  Ints strides;
  Ints padding;
};

Value reduceWindow(Draft& draft, const Value& x) {
  Random& random = draft.random();
  need(x.rank() > 0);
  const Value y = random.chance(0.25) ? moved(draft, x) : x;
  Window window(draft, y);
  Ints base(y.rank(), 1);
  Ints dilations(y.rank(), 1);
  for (const int64_t axis : window.axes) {
    base[axis] = random.pick({1, 1, 1, 2});
    dilations[axis] = random.pick({1, 1, 1, 2});
    if (random.chance(0.15)) window.padding[2 * axis + random.between(0, 1)] = random.between(-1, 3);
  }
  const Fold fold = anyFold(draft, y.element);
  ir::Attributes attributes = window.attributes();
  attributes.insert(attributes.end(),
                    {{"base_dilations", ir::Array{base}}, {"window_dilations", ir::Array{dilations}}});
  return draft.apply("stablehlo.reduce_window", {y, draft.constantOf(fold.identity)}, attributes, y.element,
                     {fold.body});
}

// Sums or products of ever longer prefixes, as JAX writes them.
Value cumulative(Draft& draft, const Value& x) {
  const int64_t axis = anyAxis(draft, x);
  need(x.shape[axis] > 0);
  Ints sizes(x.rank(), 1);
  Ints padding(2 * x.rank());
  sizes[axis] = x.shape[axis];
  padding[2 * axis + draft.random().between(0, 1)] = x.shape[axis] - 1;
  const Fold fold = anyFold(draft, x.element);
  return draft.emit("stablehlo.reduce_window", {x, draft.constantOf(fold.identity)}, x,
                    {{"window_dimensions", ir::Array{sizes}}, paddingOf(padding)}, {fold.body});
}

// The gradient of a pooling.
Value selectAndScatter(Draft& draft, const Value& x) {
  need(x.rank() > 0 && elementCount(x.shape) > 0 && !draft.specials());
  const Window window(draft, x);
  Value source{x.element, x.shape};
  for (const int64_t axis : window.axes) {
    const int64_t room = x.shape[axis] + window.padding[2 * axis] + window.padding[2 * axis + 1] - window.sizes[axis];
    need(room >= 0);
    source.shape[axis] = room / window.strides[axis] + 1;
  }
  const ir::RegionSketch select = comparator(draft, {x}, draft.random().pick({"GE", "LE"}));
  const Fold fold = anyFold(draft, x.element);
  return draft.emit("stablehlo.select_and_scatter", {x, operandFor(draft, source), draft.constantOf(fold.identity)}, x,
                    window.attributes(), {select, fold.body});
}

// Only a stable sort says where the companions of equal keys go.
Value sort(Draft& draft, const Value& x) {
  Random& random = draft.random();
  need(!draft.specials() || !x.element.is(kReal));
  const int64_t axis = anyAxis(draft, x);
  Values operands{x};
  if (random.chance(0.5)) operands.push_back(operandFor(draft, x.withElement(random.pick({dtype::i32, x.element}))));
  if (random.chance(0.3)) std::ranges::reverse(operands);
  const ir::RegionSketch body = comparator(draft, operands, random.pick({"LT", "GT"}));
  const bool isStable = operands.size() > 1 || random.chance(0.5);
  return draft.emitAll("stablehlo.sort", operands, operands, {{"dimension", axis}, {"is_stable", isStable}}, {body})[0];
}

Value topK(Draft& draft, const Value& x) {
  need(x.rank() > 0 && !x.dynamic && x.shape.back() > 0 && x.element.is(kInteger | kReal));
  Value result = x;
  result.shape.back() = draft.random().between(1, x.shape.back());
  return draft.emitAll("chlo.top_k", {x}, {result, result.withElement(dtype::i32)}, {{"k", result.shape.back()}})[0];
}

Value rarely(Draft& draft, const Value& x) {
  return draft.random().pick<Move>({argExtreme, cumulative, selectAndScatter, topK})(draft, x);
}

}  // namespace

Fold anyFold(Draft& draft, ElementType type) {
  Random& random = draft.random();
  const char* op = random.pick({"add", "add", "multiply"});
  if (!type.is(kComplex) && random.chance(0.35)) op = random.pick({"maximum", "minimum"});
  if (type.is(kBoolean) || (type.is(kInteger) && random.chance(0.25))) op = random.pick({"and", "or", "xor"});
  Values pair = draft.openIsolated({{type}, {type}});
  if (random.chance(0.2)) std::swap(pair[0], pair[1]);
  return {draft.closeRegion(kReturn, {draft.emit(concat("stablehlo.", op), pair, {type})}), identityOf(op, type)};
}

Value reduced(Draft& draft, const Value& x, const Ints& axes) {
  const Fold fold = anyFold(draft, x.element);
  const Value initial = draft.random().chance(0.8) ? draft.constantOf(fold.identity) : hidden(draft, fold.identity);
  return draft.apply("stablehlo.reduce", {x, initial}, {{"dimensions", ir::Array{axes}}}, x.element, {fold.body});
}

std::vector<Step> reductionSteps() {
  return stepsOf<reduce, reduce, reduce, normalize, reduceWindow, reduceWindow, sort, rarely, rarely>();
}

}  // namespace assay::fuzz::hlo
