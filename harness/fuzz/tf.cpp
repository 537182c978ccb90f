// The steps that make tf programs.
#include <algorithm>

#include "harness/fuzz/dialect.h"

namespace assay::fuzz {
namespace {

constexpr TypeSet kOrdered = kSigned | kReal;

std::string unaryOp(Draft& draft, const Value& x) {
  static const std::vector<Family> kOps{
      {kOrdered, {"Abs", "Neg", "Sign", "Square", "Relu", "Relu6", "Identity", "ZerosLike", "OnesLike"}},
      {kReal, {"Exp", "Expm1", "Log", "Log1p", "Sqrt", "Rsqrt", "Reciprocal", "Sin", "Cos", "Tanh", "Sigmoid"}},
      {kReal, {"Erf", "Elu", "Selu", "Softplus", "Softsign", "Floor", "Ceil", "Round", "Atan", "Asinh"}},
      {kSigned, {"Invert"}},
      {kBoolean, {"LogicalNot"}}};
  return pickOp(draft.random(), "tf.", kOps, x.element);
}

std::string binaryOp(Draft& draft, const Value& x) {
  static const std::vector<Family> kOps{
      {kOrdered, {"AddV2", "Sub", "Mul", "Div", "Maximum", "Minimum", "SquaredDifference", "FloorDiv", "FloorMod"}},
      {kReal, {"RealDiv", "DivNoNan", "MulNoNan", "Pow", "Xdivy", "Xlogy", "Atan2"}},
      {kSigned, {"BitwiseAnd", "BitwiseOr", "BitwiseXor", "TruncateDiv", "TruncateMod"}},
      {kBoolean, {"LogicalAnd", "LogicalOr"}}};
  return pickOp(draft.random(), "tf.", kOps, x.element);
}

Value scalar(Draft& draft, int64_t number) { return draft.constant({dtype::i32}, concat(number)); }

Value list(Draft& draft, const Ints& numbers) {
  return draft.constant({dtype::i32, {std::ssize(numbers)}}, concat("[", listText(numbers), "]"));
}

// An operand that broadcasts to the shape of `x`.
Value narrower(Draft& draft, const Value& x) {
  if (draft.random().chance(0.5)) return draft.partner(x);
  Shape shape(x.shape.begin() + draft.random().between(0, x.rank()), x.shape.end());
  for (int64_t& extent : shape) extent = draft.random().chance(0.2) ? 1 : extent;
  return draft.partner({x.element, shape});
}

void unary(Draft& draft, const Value& x) { draft.emit(unaryOp(draft, x), {x}, x); }

void binary(Draft& draft, const Value& x) {
  Values operands{x, narrower(draft, x)};
  if (draft.random().chance(0.3)) std::swap(operands[0], operands[1]);
  draft.emit(binaryOp(draft, x), operands, x);
}

Value compared(Draft& draft, const Value& x, const Value& y) {
  static const std::vector<Family> kOps{{kOrdered, {"Less", "LessEqual", "Greater", "GreaterEqual"}},
                                        {kAnyType, {"Equal", "NotEqual"}}};
  return draft.emit(pickOp(draft.random(), "tf.", kOps, x.element), {x, y}, x.withElement(dtype::i1));
}

void select(Draft& draft, const Value& x) {
  Value mask = compared(draft, x, narrower(draft, x));
  if (draft.random().chance(0.3)) mask = draft.emit("tf.LogicalNot", {mask}, mask);
  draft.emit("tf.SelectV2", {mask, x, narrower(draft, x)}, x);
}

void cast(Draft& draft, const Value& x) {
  draft.emit("tf.Cast", {x}, x.withElement(draft.random().pick(tfDialect().types)));
}

void reduce(Draft& draft, const Value& x) {
  static const std::vector<Family> kOps{{kOrdered, {"Sum", "Prod", "Max", "Min", "Mean"}}, {kBoolean, {"All", "Any"}}};
  if (x.rank() == 0) return;
  const int64_t axis = draft.random().between(0, x.rank() - 1);
  const Value axes = scalar(draft, draft.random().chance(0.3) ? axis - x.rank() : axis);
  const bool keeps = draft.random().chance(0.5);
  Shape kept = x.shape;
  kept[axis] = 1;
  if (x.element.is(kOrdered) && draft.random().chance(0.2)) {
    draft.emit(draft.random().pick({"tf.ArgMax", "tf.ArgMin"}), {x, axes}, {dtype::i64, withoutAxis(x.shape, axis)});
  } else if (x.element.is(kOrdered) && draft.random().chance(0.2)) {
    draft.emit("tf.Cumsum", {x, axes}, x, draft.random().pick({"", "{exclusive = true}", "{reverse = true}"}));
  } else {
    draft.emit(pickOp(draft.random(), "tf.", kOps, x.element), {x, axes},
               {x.element, keeps ? kept : withoutAxis(x.shape, axis), x.dynamic}, keeps ? "{keep_dims = true}" : "");
  }
}

void reshape(Draft& draft, const Value& x) {
  Shape shape = x.shape;
  if (x.rank() < 2) shape.push_back(1);
  draft.random().shuffle(shape);
  Ints asked = shape;
  if (draft.random().chance(0.5)) asked[0] = -1;
  draft.emit("tf.Reshape", {x, list(draft, asked)}, {x.element, shape, x.dynamic});
}

void move(Draft& draft, const Value& x) {
  if (x.rank() == 0) return;
  Random& random = draft.random();
  const int64_t axis = random.between(0, x.rank() - 1);
  Value result = x;
  Ints perAxis(x.rank());
  switch (random.between(0, 5)) {
    case 0:
      perAxis = allAxes(x.rank());
      random.shuffle(perAxis);
      result.shape = permuted(x.shape, perAxis);
      draft.emit("tf.Transpose", {x, list(draft, perAxis)}, result);
      break;
    case 1:
      result.shape[axis] *= 2;
      draft.emit("tf.ConcatV2", {x, draft.partner(x), scalar(draft, axis)}, result);
      break;
    case 2:
      perAxis[axis] = random.between(0, x.shape[axis] - 1);
      result.shape[axis] = random.between(1, x.shape[axis] - perAxis[axis]);
      draft.emit("tf.Slice", {x, list(draft, perAxis), list(draft, result.shape)}, result);
      break;
    case 3:
      std::ranges::fill(perAxis, 1);
      perAxis[axis] = random.between(1, 3);
      result.shape[axis] *= perAxis[axis];
      draft.emit("tf.Tile", {x, list(draft, perAxis)}, result);
      break;
    case 4:
      perAxis.resize(random.between(1, 4));
      for (int64_t& index : perAxis) index = random.between(0, x.shape[axis] - 1);
      result.shape[axis] = std::ssize(perAxis);
      draft.emit("tf.GatherV2", {x, list(draft, perAxis), scalar(draft, axis)}, result);
      break;
    default:
      draft.emit("tf.ReverseV2", {x, list(draft, {axis})}, result);
  }
}

// A product or a convolution, with the bias and the activation that optimisers fuse into it.
void layer(Draft& draft, const Value& x) {
  if (!x.element.is(kReal) || (x.rank() != 2 && x.rank() != 4)) return;
  Value y = x;
  const int64_t units = y.shape.back() = draft.random().between(1, 4);
  if (x.rank() == 2) {
    y = draft.emit("tf.MatMul", {x, draft.partner({x.element, {x.shape[1], units}})}, y);
  } else {
    const Shape filter{draft.random().between(1, 3), draft.random().between(1, 3), x.shape[3], units};
    y = draft.emit("tf.Conv2D", {x, draft.partner({x.element, filter})}, y,
                   R"({padding = "SAME", strides = [1, 1, 1, 1]})");
  }
  y = draft.emit(draft.random().pick({"tf.BiasAdd", "tf.AddV2", "tf.Mul"}), {y, draft.constant({x.element, {units}})},
                 y);
  draft.emit(draft.random().pick({"tf.Relu", "tf.Relu6", "tf.Tanh", "tf.Softmax"}), {y}, y);
}

void softmax(Draft& draft, const Value& x) {
  if (!x.element.is(kReal) || x.rank() == 0) return;
  const Value y = draft.emit("tf.Softmax", {x}, x);
  if (draft.random().chance(0.5)) draft.emit("tf.Log", {y}, y);
}

void branch(Draft& draft, const Value& x) {
  const auto arm = [&] {
    const Value inner = draft.open({x})[0];
    return draft.closeFunction({draft.emit(binaryOp(draft, x), {inner, draft.constant(x)}, x)});
  };
  const std::string first = arm();
  const std::string second = arm();
  draft.emit("tf.If", {draft.partner({dtype::i1}), x}, x,
             concat("{then_branch = ", first, ", else_branch = ", second, ", is_stateless = true}"));
}

void loop(Draft& draft, const Value& x) {
  const Values state{x, scalar(draft, 0)};
  Values inner = draft.open(state);
  const Value trips = scalar(draft, draft.random().between(0, 3));
  const std::string condition = draft.closeFunction({draft.emit("tf.Less", {inner[1], trips}, {dtype::i1})});
  inner = draft.open(state);
  const std::string body = draft.closeFunction({draft.emit(binaryOp(draft, x), {inner[0], draft.constant(x)}, x),
                                                draft.emit("tf.AddV2", {inner[1], scalar(draft, 1)}, state[1])});
  draft.emitAll("tf.While", state, state, concat("{cond = ", condition, ", body = ", body, ", is_stateless = true}"));
}

}  // namespace

const Dialect& tfDialect() {
  static const Dialect kDialect{"tf.Const",
                                {dtype::f32, dtype::f32, dtype::f32, dtype::f64, dtype::i32, dtype::i64, dtype::i1},
                                {unary, unary, unary, binary, binary, binary, binary, select, cast, reduce, reshape,
                                 move, move, layer, softmax, branch, loop}};
  return kDialect;
}

}  // namespace assay::fuzz
