// Steps of elementwise tf ops: any from the op table, and the chains that algebraic rewrites look for.
#include <cmath>

#include "harness/fuzz/tf/steps.h"

namespace assay::fuzz::tf {
namespace {

const char* arithmeticOp(Draft& draft, const Value& x) {
  if (x.element.is(kBoolean)) return draft.random().pick({"tf.LogicalAnd", "tf.LogicalOr"});
  if (draft.random().chance(0.15)) return x.element.is(kInexact) ? "tf.RealDiv" : "tf.FloorDiv";
  return draft.random().pick(
      {"tf.AddV2", "tf.AddV2", "tf.Sub", "tf.Sub", "tf.Mul", "tf.Mul", "tf.Mul", "tf.Div", "tf.Maximum", "tf.Minimum"});
}

Value eitherWay(Draft& draft, std::string_view op, const Value& x, const Value& y) {
  return draft.apply(op, draft.random().chance(0.3) ? Values{y, x} : Values{x, y});
}

Value unaryOf(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.6)) return draft.apply(pickElementwise(random, "tf.", 1, x.element), {x});
  return draft.apply(
      random.pick({"tf.Neg", "tf.Abs", "tf.Square", "tf.Sqrt", "tf.Rsqrt", "tf.Exp", "tf.Log", "tf.Reciprocal"}), {x});
}

Value compared(Draft& draft, const Value& x, const Value& y) {
  const char* op =
      draft.random().pick({"tf.Less", "tf.LessEqual", "tf.Greater", "tf.GreaterEqual", "tf.Equal", "tf.NotEqual"});
  return eitherWay(draft, op, x, y);
}

Value clamped(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value low = number(draft, x, random.pick({0.0, 0.0, -1.0, -2.0, 1.0}));
  const Value high = number(draft, x, random.pick({1.0, 1.0, 6.0, 2.0}));
  if (random.chance(0.3)) return draft.apply("tf.ClipByValue", {x, low, high});
  if (random.chance(0.5)) return eitherWay(draft, "tf.Minimum", eitherWay(draft, "tf.Maximum", x, low), high);
  return eitherWay(draft, "tf.Maximum", eitherWay(draft, "tf.Minimum", x, high), low);
}

void unary(Draft& draft, const Value& x) {
  const Value y = unaryOf(draft, x);
  if (draft.random().chance(0.3)) unaryOf(draft, y);
}

void binary(Draft& draft, const Value& x) {
  const Value y = draft.partner(broadcasting(draft, x));
  eitherWay(draft, pickElementwise(draft.random(), "tf.", 2, x.element), x, y);
}

// An op with a constant on either side, or on both.
void folded(Draft& draft, const Value& x) {
  const Value y = draft.constant(broadcasting(draft, x));
  const Value other = draft.random().chance(0.3) ? draft.constant(x) : x;
  eitherWay(draft, pickElementwise(draft.random(), "tf.", 2, x.element), other, y);
}

void arithmetic(Draft& draft, const Value& x) {
  const Value y = draft.partner(broadcasting(draft, x));
  const Value other = draft.random().chance(0.3) ? unaryOf(draft, y) : y;
  const Value result = eitherWay(draft, arithmeticOp(draft, x), x, other);
  if (draft.random().chance(0.3)) unaryOf(draft, result);
}

void constants(Draft& draft, const Value& x) {
  Value y = withConstant(draft, x);
  while (draft.random().chance(0.5)) y = withConstant(draft, y);
  if (draft.random().chance(0.3)) activated(draft, y);
}

void power(Draft& draft, const Value& x) {
  draft.apply("tf.Pow", {x, number(draft, x, draft.random().pick({0.0, 1.0, 2.0, 3.0, 0.5, -0.5, -1.0, -2.0}))});
}

// Two terms with a common part.
void factored(Draft& draft, const Value& x) {
  const char* inner = arithmeticOp(draft, x);
  const Value first = eitherWay(draft, inner, x, draft.partner(broadcasting(draft, x)));
  const Value second = draft.random().chance(0.3) ? x : eitherWay(draft, inner, x, draft.partner(x));
  if (draft.random().chance(0.2)) {
    draft.apply("tf.AddN", {first, second, draft.partner(first)});
  } else {
    eitherWay(draft, arithmeticOp(draft, x), first, second);
  }
}

void activation(Draft& draft, const Value& x) { activated(draft, x); }

// Activations as models spell them out, now and then with another number, which a rewrite must notice.
void spelledOut(Draft& draft, const Value& x) {
  if (!x.element.is(kReal)) return;
  Random& random = draft.random();
  const auto with = [&](const char* op, const Value& y, double value) {
    return eitherWay(draft, op, y, number(draft, y, random.chance(0.15) ? value * random.pick({-1.0, 1.5}) : value));
  };
  const auto times = [&](const Value& a, const Value& b) { return eitherWay(draft, "tf.Mul", a, b); };
  switch (random.between(0, 5)) {
    case 0:
      with("tf.Mul", times(x, draft.apply("tf.Relu6", {with("tf.AddV2", x, 3)})), 1.0 / 6);
      break;
    case 1: {
      const Value half = with("tf.Mul", x, 0.5);
      times(half, with("tf.AddV2", draft.apply("tf.Erf", {with("tf.Mul", x, std::sqrt(0.5))}), 1));
      break;
    }
    case 2:
      eitherWay(draft, "tf.Maximum", x, with("tf.Mul", x, random.pick({0.2, 0.5, 1.0, 2.0})));
      break;
    case 3: {
      const Value negative = draft.apply("tf.Relu", {draft.apply("tf.Neg", {x})});
      const Value scaled = times(negative, draft.constant(broadcasting(draft, x)));
      eitherWay(draft, "tf.AddV2", draft.apply("tf.Relu", {x}), scaled);
      break;
    }
    case 4:
      draft.apply("tf.Log", {with("tf.AddV2", draft.apply("tf.Exp", {x}), 1)});
      break;
    default:
      times(x, draft.apply("tf.Sigmoid", {x}));
  }
}

void select(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const Value y = draft.partner(broadcasting(draft, x));
  Value mask =
      random.chance(0.25) ? draft.partner(broadcasting(draft, x).withElement(dtype::i1)) : compared(draft, x, y);
  if (random.chance(0.3)) mask = draft.apply("tf.LogicalNot", {mask});
  if (random.chance(0.15)) return;
  if (random.chance(0.15)) {
    eitherWay(draft, "tf.Mul", x, draft.apply("tf.Cast", {mask}, {}, x.element));
    return;
  }
  Values operands{mask, x, random.chance(0.5) ? y : draft.partner(broadcasting(draft, x))};
  if (random.chance(0.4)) std::swap(operands[1], operands[2]);
  draft.apply(random.chance(0.25) ? "tf.Select" : "tf.SelectV2", operands, {}, x.element);
}

void cast(Draft& draft, const Value& x) {
  Random& random = draft.random();
  const char* op = random.chance(0.1) ? "tf.Bitcast" : "tf.Cast";
  const Value y = draft.apply(op, {x}, {}, random.pick(draft.dialect().types));
  if (random.chance(0.3))
    draft.apply("tf.Cast", {y}, {}, random.chance(0.5) ? x.element : random.pick(draft.dialect().types));
}

void fakeQuantize(Draft& draft, const Value& x) {
  if (x.element != dtype::f32) return;
  Random& random = draft.random();
  draft.apply("tf.FakeQuantWithMinMaxArgs", {x},
              {{"min", random.pick({-1.0F, 0.0F, -6.0F, -0.3F})},
               {"max", random.pick({1.0F, 6.0F, 2.7F})},
               {"num_bits", random.pick({8, 8, 4})},
               {"narrow_range", random.chance(0.5)}});
}

}  // namespace

Value withConstant(Draft& draft, const Value& x) {
  const Value y = draft.constant(broadcasting(draft, x));
  return eitherWay(draft, arithmeticOp(draft, x), x, y);
}

Value activated(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (random.chance(0.25)) return clamped(draft, x);
  if (random.chance(0.15))
    return draft.apply("tf.LeakyRelu", {x}, {{"alpha", random.pick({0.1F, 0.0F, 1.0F, 2.0F, -0.5F})}});
  return draft.apply(random.pick({"tf.Relu", "tf.Relu", "tf.Relu6", "tf.Relu6", "tf.Tanh", "tf.Sigmoid", "tf.Elu"}),
                     {x});
}

std::vector<Step> elementwiseSteps() {
  return {unary,      unary,      unary,  unary,      unary,      binary,    binary,      binary, binary,
          folded,     folded,     folded, arithmetic, arithmetic, constants, constants,   power,  factored,
          activation, spelledOut, select, select,     cast,       cast,      fakeQuantize};
}

}  // namespace assay::fuzz::tf
