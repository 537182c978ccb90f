// Small expressions of the forms that algebraic simplifiers rewrite.
#include <cmath>

#include "harness/fuzz/stablehlo/steps.h"

namespace assay::fuzz::hlo {
namespace {

struct Inverses {
  TypeSet types;
  const char* there;
  const char* back;
};

// The ops that identities are known for.
const char* algebraicBinary(Draft& draft, ElementType type) {
  Random& random = draft.random();
  if (type.is(kBoolean) || (type.is(kInteger) && random.chance(0.2))) return random.pick({"and", "or", "xor"});
  if (type.is(kInteger) && random.chance(0.2))
    return random.pick({"shift_left", "shift_right_logical", "shift_right_arithmetic"});
  if (!type.is(kComplex) && random.chance(0.3)) return random.pick({"maximum", "minimum", "remainder"});
  return random.pick({"add", "add", "subtract", "multiply", "multiply", "divide", "divide", "power"});
}

Value algebraicUnary(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (x.element.is(kBoolean | kUnsigned)) return apply(draft, "not", {x});
  if (random.chance(0.15)) return apply(draft, "multiply", {x, x});
  if (x.element.is(kSigned)) return apply(draft, random.pick({"negate", "abs", "not", "sign"}), {x});
  return apply(draft, random.pick({"negate", "abs", "exponential", "log", "sqrt", "rsqrt"}), {x});
}

// Mostly one number throughout, of the sort that rewrites look for.
Value coefficient(Draft& draft, const Value& like) {
  Random& random = draft.random();
  if (random.chance(0.3)) return draft.constant(like);
  const double power = std::ldexp(1.0, random.between(0, like.element.is(kInteger) ? like.element.bits() - 1 : 4));
  double number = random.pick<double>({0, 1, 2, 3, 4, 0.5, power, power, power - 1});
  if (!like.element.is(kUnsigned) && random.chance(0.3)) number = 0 - number;
  return filled(draft, like, number);
}

Value eitherWay(Draft& draft, const char* op, const Value& x, const Value& y) {
  return apply(draft, op, draft.random().chance(0.65) ? Values{x, y} : Values{y, x});
}

Value withConstant(Draft& draft, const Value& x) {
  const Value c = coefficient(draft, x);
  return eitherWay(draft, algebraicBinary(draft, x.element), x, c);
}

// (x ∘ a) ∘ b.
Value chain(Draft& draft, const Value& x) {
  const char* op = algebraicBinary(draft, x.element);
  const Value a = coefficient(draft, x);
  const Value inner = eitherWay(draft, op, x, a);
  const Value b = draft.random().chance(0.25) ? a : coefficient(draft, x);
  return eitherWay(draft, draft.random().chance(0.6) ? op : algebraicBinary(draft, x.element), inner, b);
}

// f(g(x)), where each is a function or an op with a constant.
Value composition(Draft& draft, const Value& x) {
  const auto link = [&](const Value& y) { return draft.random().pick<Move>({algebraicUnary, withConstant})(draft, y); };
  return link(link(x));
}

// f(x) ∘ g(y), where y is often x.
Value ofFunctions(Draft& draft, const Value& x) {
  Value y = draft.random().chance(0.4) ? x : operandFor(draft, x);
  if (draft.random().chance(0.6)) y = algebraicUnary(draft, y);
  const Value z = algebraicUnary(draft, x);
  return eitherWay(draft, algebraicBinary(draft, y.element), y, z);
}

// (x ∘ z) • (y ∘ z), or (x ∘ z) • z.
Value commonFactor(Draft& draft, const Value& x) {
  const char* inner = algebraicBinary(draft, x.element);
  const Value z = draft.random().chance(0.5) ? coefficient(draft, x) : operandFor(draft, x);
  const Value left = eitherWay(draft, inner, x, z);
  const Value right = draft.random().chance(0.5) ? z : eitherWay(draft, inner, operandFor(draft, x), z);
  return eitherWay(draft, algebraicBinary(draft, x.element), left, right);
}

Value withItself(Draft& draft, const Value& x) {
  return draft.random().chance(0.2) ? compared(draft, x, x) : combined(draft, x, x);
}

Value thereAndBack(Draft& draft, const Value& x) {
  static constexpr std::array<Inverses, 8> kPairs{{{kInexact, "exponential", "log"},
                                                   {kInexact, "exponential_minus_one", "log_plus_one"},
                                                   {kNumeric, "negate", "negate"},
                                                   {kInteger | kBoolean, "not", "not"},
                                                   {kNumeric, "add", "subtract"},
                                                   {kNumeric, "multiply", "divide"},
                                                   {kInteger, "shift_left", "shift_right_logical"},
                                                   {kInteger, "shift_left", "shift_right_arithmetic"}}};
  constexpr int64_t kUnaryPairs = 4;
  const int64_t choice = draft.random().between(0, kPairs.size() - 1);
  auto [types, there, back] = kPairs[choice];
  need(x.element.is(types));
  if (draft.random().chance(0.5)) std::swap(there, back);
  if (choice < kUnaryPairs) return apply(draft, back, {apply(draft, there, {x})});
  const Value y = draft.random().chance(0.6) ? coefficient(draft, x) : operandFor(draft, x);
  return apply(draft, back, {apply(draft, there, {x, y}), y});
}

// Into another type and on, often back, perhaps with an op between.
Value conversions(Draft& draft, const Value& x) {
  Random& random = draft.random();
  Value y = converted(draft, x, random.pick(draft.dialect().types));
  if (random.chance(0.4)) y = random.pick<Move>({withConstant, algebraicUnary, moved})(draft, y);
  if (random.chance(0.2)) return compared(draft, y, coefficient(draft, y));
  return converted(draft, y, random.chance(0.6) ? x.element : random.pick(draft.dialect().types));
}

// An op's result against a constant or its own operand, which ranges can decide.
Value bounded(Draft& draft, const Value& x) {
  const Value y = draft.random().pick<Move>({withConstant, withConstant, algebraicUnary})(draft, x);
  Values sides{y, y.element == x.element && draft.random().chance(0.4) ? x : coefficient(draft, y)};
  draft.random().shuffle(sides);
  return compared(draft, sides[0], sides[1]);
}

// Comparisons that are negated or joined, and then choose or scale.
Value logic(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value c = coefficient(draft, x);
  Value mask = compared(draft, x, c);
  if (random.chance(0.5)) {
    const Value other = compared(draft, x, coefficient(draft, x));
    mask = apply(draft, random.pick({"and", "or", "xor"}), {mask, other});
  }
  if (random.chance(0.3)) mask = apply(draft, "not", {mask});
  if (random.chance(0.3)) return apply(draft, "multiply", {x, converted(draft, mask, x.element)});
  Values arms{random.chance(0.7) ? x : coefficient(draft, x), random.chance(0.5) ? c : withConstant(draft, x)};
  random.shuffle(arms);
  const Value chosen = draft.emit("stablehlo.select", {mask, arms[0], arms[1]}, x);
  return random.chance(0.4) ? withConstant(draft, chosen) : chosen;
}

// Index arithmetic, whose range a compiler knows.
Value ofIota(Draft& draft, const Value& x) {
  const Value like = draft.random().chance(0.5) ? x : x.withElement(dtype::i32);
  need(like.element.is(kNumeric));
  Value index = iota(draft, like, anyAxis(draft, x));
  for (int64_t i = draft.random().between(0, 2); i > 0; --i) index = withConstant(draft, index);
  if (like.element == x.element && draft.random().chance(0.5)) return combined(draft, x, index);
  const Value limit = draft.random().chance(0.6) ? coefficient(draft, like) : iota(draft, like, anyAxis(draft, x));
  return draft.emit("stablehlo.select", {compared(draft, index, limit), x, operandFor(draft, x)}, x);
}

}  // namespace

std::vector<Step> algebraSteps() {
  return stepsOf<withConstant, withConstant, chain, chain, chain, composition, composition, ofFunctions, commonFactor,
                 withItself, thereAndBack, thereAndBack, conversions, conversions, bounded, logic, ofIota>();
}

}  // namespace assay::fuzz::hlo
