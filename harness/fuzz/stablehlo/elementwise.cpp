// Single elementwise ops of StableHLO and CHLO, as the op table has them.
#include <algorithm>

#include "harness/fuzz/stablehlo/steps.h"

namespace assay::fuzz::hlo {
namespace {

std::string anyElementwise(Draft& draft, int arity, ElementType type) {
  return pickElementwise(draft.random(), draft.random().chance(0.7) ? "stablehlo." : "chlo.", arity, type);
}

Value convert(Draft& draft, const Value& x) { return converted(draft, x, draft.random().pick(draft.dialect().types)); }

// To a narrower type it adds an axis, and to a wider one it takes one away.
Value bitcast(Draft& draft, const Value& x) {
  Value result = x.withElement(draft.random().pick(draft.dialect().types));
  const int from = x.element.bits();
  const int to = result.element.bits();
  need(x.element.is(kInteger | kReal) && result.element.is(kInteger | kReal));
  if (from > to) result.shape.push_back(from / to);
  if (from < to) {
    need(x.rank() > (x.dynamic ? 1 : 0) && x.shape.back() == to / from);
    result.shape.pop_back();
  }
  result.dynamic = x.dynamic && x.rank() > 0;
  return draft.emit("stablehlo.bitcast_convert", {x}, result);
}

Value reducePrecision(Draft& draft, const Value& x) {
  return apply(draft, "reduce_precision", {x},
               {{"exponent_bits", ir::Integer{draft.random().pick({4, 5, 8, 11}), dtype::i32}},
                {"mantissa_bits", ir::Integer{draft.random().pick({1, 2, 3, 7, 10, 23, 52}), dtype::i32}}});
}

Value compare(Draft& draft, const Value& x) {
  const Value y = operandFor(draft, x);
  return draft.random().chance(0.5) ? compared(draft, x, y) : compared(draft, y, x);
}

Value select(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value y = operandFor(draft, x);
  const Value mask = random.chance(0.6)   ? compared(draft, x, y)
                     : random.chance(0.7) ? operandFor(draft, x.withElement(dtype::i1))
                                          : draft.partner({dtype::i1});
  Values arms{x, random.chance(0.5) ? y : operandFor(draft, x)};
  random.shuffle(arms);
  return draft.emit("stablehlo.select", {mask, arms[0], arms[1]}, x);
}

Value clamp(Draft& draft, const Value& x) {
  need(!x.element.is(kComplex));
  const auto bound = [&] { return draft.random().chance(0.4) ? draft.partner({x.element}) : operandFor(draft, x); };
  return draft.emit("stablehlo.clamp", {bound(), x, bound()}, x);
}

// CHLO's binary ops broadcast as NumPy does.
Value broadcasting(Draft& draft, const Value& x) {
  Shape shape(x.shape.begin() + draft.random().between(0, x.rank()), x.shape.end());
  for (int64_t& extent : shape) extent = draft.random().chance(0.3) ? 1 : extent;
  Values operands{x, draft.partner({x.element, shape})};
  draft.random().shuffle(operands);
  return draft.apply(pickElementwise(draft.random(), "chlo.broadcast_", 2, x.element), operands);
}

Value map(Draft& draft, const Value& x) {
  const Value y = operandFor(draft, x);
  const Values pair = draft.openIsolated({{x.element}, {x.element}});
  const Value result = combined(draft, pair[0], pair[1]);
  return draft.emit("stablehlo.map", {x, y}, x.withElement(result.element),
                    {{"dimensions", ir::Array{math::sequence(x.rank())}}}, {draft.closeRegion(kReturn, {result})});
}

Value rarely(Draft& draft, const Value& x) {
  return draft.random().pick<Move>({reducePrecision, broadcasting, map})(draft, x);
}

}  // namespace

Value unary(Draft& draft, const Value& x) { return draft.apply(anyElementwise(draft, 1, x.element), {x}); }

Value binary(Draft& draft, const Value& x) { return combined(draft, x, operandFor(draft, x)); }

Value combined(Draft& draft, const Value& x, const Value& y) {
  Values operands{x, y};
  draft.random().shuffle(operands);
  return draft.apply(anyElementwise(draft, 2, x.element), operands);
}

Value compared(Draft& draft, const Value& x, const Value& y, const char* direction) {
  Random& random = draft.random();
  if (direction == nullptr)
    direction = x.element.is(kComplex) ? random.pick({"EQ", "NE"}) : random.pick({"EQ", "NE", "LT", "LE", "GT", "GE"});
  ir::Attributes attributes{{"comparison_direction", ir::Enum{"stablehlo", "comparison_direction", direction}}};
  if (x.element.is(kReal) && random.chance(0.1))
    attributes.push_back({"compare_type", ir::Enum{"stablehlo", "comparison_type", "TOTALORDER"}});
  return draft.emit("stablehlo.compare", {x, y}, x.withElement(dtype::i1), attributes);
}

Value converted(Draft& draft, const Value& x, ElementType type) {
  // JAX takes the real part first.
  const bool takesPart = x.element.is(kComplex) && !type.is(kComplex) && draft.random().chance(0.9);
  return draft.emit("stablehlo.convert", {takesPart ? apply(draft, "real", {x}) : x}, x.withElement(type));
}

std::vector<Step> elementwiseSteps() {
  return stepsOf<unary, unary, unary, unary, unary, binary, binary, binary, binary, binary, binary, convert, convert,
                 convert, bitcast, compare, select, select, clamp, rarely>();
}

}  // namespace assay::fuzz::hlo
