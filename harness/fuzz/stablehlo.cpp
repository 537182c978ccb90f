// The steps that make StableHLO programs.
#include "harness/fuzz/dialect.h"

namespace assay::fuzz {
namespace {

constexpr std::string_view kReturn = "stablehlo.return";

std::string unaryOp(Draft& draft, const Value& x) {
  static const std::vector<Family> kOps{
      {kSigned | kReal, {"abs", "negate", "sign"}},
      {kReal, {"exponential", "exponential_minus_one", "log", "log_plus_one", "sqrt", "rsqrt", "cbrt", "sine"}},
      {kReal, {"cosine", "tanh", "logistic", "floor", "ceil", "round_nearest_even", "round_nearest_afz"}},
      {kInteger, {"popcnt", "count_leading_zeros"}},
      {kInteger | kBoolean, {"not"}}};
  return pickOp(draft.random(), "stablehlo.", kOps, x.element);
}

std::string binaryOp(Draft& draft, const Value& x) {
  static const std::vector<Family> kOps{
      {kNumeric, {"add", "subtract", "multiply", "divide", "remainder", "maximum", "minimum"}},
      {kReal, {"power", "atan2"}},
      {kInteger, {"shift_left", "shift_right_arithmetic", "shift_right_logical"}},
      {kInteger | kBoolean, {"and", "or", "xor"}}};
  return pickOp(draft.random(), "stablehlo.", kOps, x.element);
}

std::string array(const Ints& numbers) {
  return concat("array<i64", numbers.empty() ? "" : ": ", listText(numbers), ">");
}

Value compared(Draft& draft, const Value& x, const Value& y, const char* direction) {
  return draft.emit("stablehlo.compare", {x, y}, x.withElement(dtype::i1),
                    concat("{comparison_direction = #stablehlo<comparison_direction ", direction, ">}"));
}

// An operand of the shape of `x`, which is often a broadcast or an iota.
Value operandFor(Draft& draft, const Value& x) {
  if (x.rank() == 0 || draft.random().chance(0.6)) return draft.partner(x);
  const Value whole{x.element, x.shape};
  const int64_t axis = draft.random().between(0, x.rank() - 1);
  if (x.element.is(kNumeric) && draft.random().chance(0.25))
    return draft.emit("stablehlo.iota", {}, whole, concat("{iota_dimension = ", axis, " : i64}"));
  const Ints axes = draft.random().chance(0.5) ? Ints() : withoutAxis(allAxes(x.rank()), axis);
  return draft.emit("stablehlo.broadcast_in_dim", {draft.partner({x.element, permuted(x.shape, axes)})}, whole,
                    concat("{broadcast_dimensions = ", array(axes), "}"));
}

void unary(Draft& draft, const Value& x) { draft.emit(unaryOp(draft, x), {x}, x); }

void binary(Draft& draft, const Value& x) {
  Values operands{x, operandFor(draft, x)};
  if (draft.random().chance(0.3)) std::swap(operands[0], operands[1]);
  draft.emit(binaryOp(draft, x), operands, x);
}

void select(Draft& draft, const Value& x) {
  const Value y = operandFor(draft, x);
  const Value mask = compared(draft, x, y, draft.random().pick({"EQ", "NE", "LT", "LE", "GT", "GE"}));
  draft.emit("stablehlo.select", {mask, x, draft.random().chance(0.5) ? y : operandFor(draft, x)}, x);
}

void convert(Draft& draft, const Value& x) {
  draft.emit("stablehlo.convert", {x}, x.withElement(draft.random().pick(stablehloDialect().types)));
}

// The initial value is the body's identity, since an engine may apply it any number of times.
void reduce(Draft& draft, const Value& x) {
  if (x.rank() == 0) return;
  const int64_t axis = draft.random().between(0, x.rank() - 1);
  std::pair<const char*, std::string> fold{"or", "false"};
  if (x.element.is(kNumeric)) {
    fold = draft.random().chance(0.7) ? decltype(fold){"add", "0"} : decltype(fold){"multiply", "1"};
    if (x.element.is(kReal)) fold.second += ".0";
    if (x.element.is(kInteger) && draft.random().chance(0.3)) fold = {"maximum", concat(x.element.lowestInteger())};
  }
  const Value initial = draft.constant({x.element}, fold.second);
  const Values pair = draft.open({initial, initial});
  const std::string body = draft.closeRegion(kReturn, {draft.emit(concat("stablehlo.", fold.first), pair, initial)});
  draft.emit("stablehlo.reduce", {x, initial}, {x.element, withoutAxis(x.shape, axis), x.dynamic && axis != 0},
             concat("(", body, ") {dimensions = ", array({axis}), "}"));
}

void reshape(Draft& draft, const Value& x) {
  if (x.dynamic) return;
  Shape shape = x.shape;
  if (x.rank() < 2) shape.push_back(1);
  draft.random().shuffle(shape);
  draft.emit("stablehlo.reshape", {x}, {x.element, shape});
}

void move(Draft& draft, const Value& x) {
  if (x.rank() == 0 || x.dynamic) return;
  Random& random = draft.random();
  const int64_t axis = random.between(0, x.rank() - 1);
  Value result = x;
  Ints low(x.rank());
  Ints high(x.rank());
  Ints steps(x.rank());
  switch (random.between(0, 5)) {
    case 0:
      steps = allAxes(x.rank());
      random.shuffle(steps);
      result.shape = permuted(x.shape, steps);
      draft.emit("stablehlo.transpose", {x}, result, concat("{permutation = ", array(steps), "}"));
      break;
    case 1:
      result.shape[axis] *= 2;
      draft.emit("stablehlo.concatenate", {x, draft.partner(x)}, result, concat("{dimension = ", axis, " : i64}"));
      break;
    case 2:
      steps.assign(x.rank(), 1);
      steps[axis] = random.between(1, 2);
      low[axis] = random.between(0, x.shape[axis] - 1);
      result.shape[axis] = (x.shape[axis] - low[axis] + steps[axis] - 1) / steps[axis];
      draft.emit("stablehlo.slice", {x}, result,
                 concat("{start_indices = ", array(low), ", limit_indices = ", array(x.shape),
                        ", strides = ", array(steps), "}"));
      break;
    case 3:
      low[axis] = random.between(-1, 2);
      high[axis] = random.between(-1, 2);
      steps[axis] = random.between(0, 1);
      result.shape[axis] += low[axis] + high[axis] + steps[axis] * (x.shape[axis] - 1);
      if (result.shape[axis] < 1) return;
      draft.emit("stablehlo.pad", {x, draft.partner({x.element})}, result,
                 concat("{edge_padding_low = ", array(low), ", edge_padding_high = ", array(high),
                        ", interior_padding = ", array(steps), "}"));
      break;
    case 4: {
      Values operands{x};
      for (int64_t i = 0; i < x.rank(); ++i) operands.push_back(draft.partner({dtype::i32}));
      result.shape[axis] = random.between(1, x.shape[axis]);
      draft.emit("stablehlo.dynamic_slice", operands, result, concat("{slice_sizes = ", array(result.shape), "}"));
      break;
    }
    default:
      draft.emit("stablehlo.reverse", {x}, result, concat("{dimensions = ", array({axis}), "}"));
  }
}

// A product, with the bias and the activation that optimisers fuse into it.
void layer(Draft& draft, const Value& x) {
  if (x.rank() == 0 || x.dynamic || !x.element.is(kNumeric)) return;
  const int64_t axis = draft.random().between(0, x.rank() - 1);
  Value y{x.element, withoutAxis(x.shape, axis)};
  y.shape.push_back(draft.random().between(1, 4));
  y = draft.emit("stablehlo.dot_general", {x, operandFor(draft, {x.element, {x.shape[axis], y.shape.back()}})}, y,
                 concat("{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [", axis,
                        "], rhs_contracting_dimensions = [0]>}"));
  if (draft.random().chance(0.3)) return;
  y = draft.emit("stablehlo.add", {y, operandFor(draft, y)}, y);
  draft.emit("stablehlo.maximum", {y, draft.constant(y)}, y);
}

void branch(Draft& draft, const Value& x) {
  const auto arm = [&] {
    draft.open({});
    return draft.closeRegion(kReturn, {draft.emit(binaryOp(draft, x), {x, draft.constant(x)}, x)});
  };
  const std::string first = arm();
  const std::string second = arm();
  const bool byIndex = draft.random().chance(0.5);
  draft.emit(byIndex ? "stablehlo.case" : "stablehlo.if", {draft.partner({byIndex ? dtype::i32 : dtype::i1})}, x,
             concat("(", first, ", ", second, ")"));
}

void loop(Draft& draft, const Value& x) {
  const Values state{x, draft.constant({dtype::i32}, "0")};
  Values inner = draft.open(state);
  const Value trips = draft.constant(state[1], concat(draft.random().between(0, 3)));
  const std::string condition = draft.closeRegion(kReturn, {compared(draft, inner[1], trips, "LT")});
  inner = draft.open(state);
  const std::string body =
      draft.closeRegion(kReturn, {draft.emit(binaryOp(draft, x), {inner[0], draft.constant(x)}, x),
                                  draft.emit("stablehlo.add", {inner[1], draft.constant(state[1], "1")}, state[1])});
  draft.emitAll("stablehlo.while", state, state, concat("(", condition, ", ", body, ")"));
}

}  // namespace

const Dialect& stablehloDialect() {
  static const Dialect kDialect{"stablehlo.constant",
                                {dtype::f32, dtype::f32, dtype::f32, dtype::f32, dtype::f64, dtype::i8, dtype::i32,
                                 dtype::i64, dtype::u8, dtype::u32, dtype::i1},
                                {unary, unary, binary, binary, binary, binary, select, convert, reduce, reshape, move,
                                 move, move, layer, branch, loop}};
  return kDialect;
}

}  // namespace assay::fuzz
