// Steps of `arith`, `math` and `index`, alone and in the pairs that folders and range analyses work on.
#include <cmath>

#include "harness/fuzz/upstream/steps.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace upstream {
namespace {

bool isInteger(const Value& x) { return !isMemref(x) && x.element.is(kInteger | kBoolean); }
bool isFloat(const Value& x) { return !isMemref(x) && x.element.is(kReal); }

// A constant at which some rule starts or stops to hold.
Value edge(Draft& draft, const Value& x) {
  Random& random = draft.random();
  if (x.element.is(kReal))
    return filled(draft, x, random.pick<double>({0, -0.0, 1, -1, 2, -2, 3, 0.5, -0.5, 0.75, 4, 0.1}));
  const int64_t bits = x.element.bits();
  const auto power = static_cast<int64_t>(uint64_t{1} << random.between(0, bits - 1));
  const auto most = static_cast<int64_t>((uint64_t{1} << (bits - 1)) - 1);
  const int64_t number =
      random.pick<int64_t>({0, 1, -1, 2, 3, -2, bits - 1, random.between(0, bits - 1), random.between(0, bits - 1),
                            power, ~power, static_cast<int64_t>(power - uint64_t{1}), most, ~most,
                            random.between(most / 2, most), ~random.between(most / 2, most)});
  return draft.constantOf(fromVector(x.element, x.shape, Ints(elementCount(x.shape), number)), x.form);
}

Value operandFor(Draft& draft, const Value& x) {
  return draft.random().chance(0.45) ? edge(draft, x) : draft.partner(x);
}

Value binary(Draft& draft, std::string_view op, const Value& x, const Value& y, ir::Attributes attributes = {}) {
  return draft.emit(op, draft.random().chance(0.75) ? Values{x, y} : Values{y, x}, x, std::move(attributes));
}

ir::Attributes promises(Draft& draft) {
  return {{"overflowFlags",
           ir::Keyword{"arith.overflow", draft.random().pick({"none", "none", "nsw", "nuw", "nsw, nuw"})}}};
}

// A value of which an analysis can tell the range.
Value bounded(Draft& draft, const Value& x) {
  need(isInteger(x));
  Random& random = draft.random();
  if (x.element.bits() > 8 && random.chance(0.35))
    return converted(draft, draft.argument(x.withElement(random.pick({dtype::i1, dtype::i8, dtype::i8}))), x.element);
  const Value limit =
      filled(draft, x, static_cast<double>(random.between(1, random.pick<int64_t>({7, x.element.bits(), 127}))));
  return draft.emit(random.pick({"arith.andi", "arith.minui", "arith.remui", "arith.remsi"}), {x, limit}, x);
}

const char* anyIntegerOp(Draft& draft) {
  return draft.random().pick({"arith.addi",  "arith.subi",      "arith.muli",      "arith.andi",       "arith.ori",
                              "arith.xori",  "arith.shli",      "arith.shrui",     "arith.shrsi",      "arith.divsi",
                              "arith.divui", "arith.ceildivsi", "arith.ceildivui", "arith.floordivsi", "arith.remsi",
                              "arith.remui", "arith.maxsi",     "arith.maxui",     "arith.minsi",      "arith.minui"});
}

Value integerOp(Draft& draft, const Value& x) {
  need(isInteger(x));
  return binary(draft, anyIntegerOp(draft), x, operandFor(draft, x));
}

Value ranged(Draft& draft, const Value& x) {
  const Value first = bounded(draft, x);
  const Value second = draft.random().chance(0.3) ? edge(draft, x) : bounded(draft, draft.argument(x));
  return draft.random().chance(0.15) ? compared(draft, first, second)
                                     : binary(draft, anyIntegerOp(draft), first, second);
}

// Two ops of one kind, whose constants a folder may join.
Value promised(Draft& draft, const Value& x) {
  need(isInteger(x));
  Random& random = draft.random();
  const std::vector ops =
      random.chance(0.7) ? std::vector{"arith.addi", "arith.subi"} : std::vector{"arith.muli", "arith.shli"};
  const ir::Attributes shared = promises(draft);
  const Value first =
      binary(draft, random.pick(ops), x, random.chance(0.8) ? edge(draft, x) : draft.partner(x), shared);
  return binary(draft, random.pick(ops), first, random.chance(0.8) ? edge(draft, x) : x,
                random.chance(0.7) ? shared : promises(draft));
}

Value extended(Draft& draft, const Value& x) {
  need(isInteger(x) && x.element != dtype::index);
  const bool adds = draft.random().chance(0.3);
  const char* op =
      adds ? "arith.addui_extended" : draft.random().pick({"arith.mulsi_extended", "arith.mului_extended"});
  return draft.emitAll(op, {x, operandFor(draft, x)}, {x, adds ? x.withElement(dtype::i1) : x})[0];
}

Value integerMath(Draft& draft, const Value& x) {
  need(isInteger(x) && x.element != dtype::index);
  if (draft.random().chance(0.3)) return binary(draft, "math.ipowi", x, operandFor(draft, x));
  return draft.emit(draft.random().pick({"math.absi", "math.ctlz", "math.cttz", "math.ctpop"}), {x}, x);
}

Value indexOp(Draft& draft, const Value& x) {
  need(isScalar(x) && x.element == dtype::index);
  Random& random = draft.random();
  const std::string op =
      concat("index.",
             random.pick({"add",  "sub",  "mul",  "divs", "divu", "ceildivs", "ceildivu", "floordivs", "rems", "remu",
                          "maxs", "maxu", "mins", "minu", "shl",  "shrs",     "shru",     "and",       "or",   "xor"}));
  Value y = binary(draft, op, x, operandFor(draft, x));
  if (random.chance(0.6)) return y;
  const ir::Keyword predicate{
      "index",
      concat("cmp_predicate ", random.pick({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}))};
  return draft.emit("index.cmp", {y, operandFor(draft, x)}, scalarOf(dtype::i1), {{"pred", predicate}});
}

Value floatOp(Draft& draft, const Value& x) {
  need(isFloat(x));
  const char* op = draft.random().pick({"arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.remf",
                                        "arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf",
                                        "math.powf", "math.atan2", "math.copysign"});
  return binary(draft, op, draft.random().chance(0.15) ? draft.emit("arith.negf", {x}, x) : x, operandFor(draft, x));
}

Value floatMath(Draft& draft, const Value& x) {
  need(isFloat(x));
  Random& random = draft.random();
  if (random.chance(0.08)) return draft.emit("math.fma", {x, operandFor(draft, x), operandFor(draft, x)}, x);
  if (random.chance(0.08)) return draft.emit("math.fpowi", {x, operandFor(draft, x.withElement(dtype::i32))}, x);
  const std::string op =
      concat("math.",
             random.pick({"absf", "acos",  "acosh",     "asin",  "asinh", "atan",  "atanh", "cbrt", "ceil",  "cos",
                          "cosh", "erf",   "erfc",      "exp",   "exp2",  "expm1", "floor", "log",  "log10", "log1p",
                          "log2", "round", "roundeven", "rsqrt", "sin",   "sinh",  "sqrt",  "tan",  "tanh",  "trunc"}));
  return draft.emit(op, {x}, x);
}

Value cast(Draft& draft, const Value& x) {
  need(!isMemref(x));
  Random& random = draft.random();
  const ElementType type = anyType(draft);
  if (type.bits() == x.element.bits() && type != dtype::index && x.element != dtype::index && random.chance(0.5))
    return draft.emit("arith.bitcast", {x}, x.withElement(type));
  Value y = converted(draft, x, type);
  if (random.chance(0.5)) return y;
  // There and on, now and then around an op of two such values.
  const Value between =
      random.chance(0.5)
          ? y
          : combined(draft, y, random.chance(0.5) ? edge(draft, y) : converted(draft, draft.partner(x), type));
  return converted(draft, between, random.chance(0.6) ? x.element : anyType(draft));
}

Value chosen(Draft& draft, const Value& x) {
  need(!isMemref(x));
  Random& random = draft.random();
  const Value y = operandFor(draft, x);
  Value condition = compared(draft, x, y);
  if (random.chance(0.25)) return condition;
  const Value first = random.chance(0.7) ? x : operandFor(draft, x);
  const Value second = random.chance(0.6) ? y : operandFor(draft, x);
  return draft.emit("arith.select",
                    random.chance(0.5) ? Values{condition, first, second} : Values{condition, second, first}, x);
}

Value comparedAfterCast(Draft& draft, const Value& x) {
  need(!isMemref(x));
  const Value y = converted(draft, x, anyType(draft));
  return compared(draft, y,
                  draft.random().chance(0.6) ? edge(draft, y) : converted(draft, draft.partner(x), y.element));
}

Value firstArgument(Random& random, ElementType type) {
  return random.chance(0.85) ? scalarOf(type) : vectorOf(type, {random.between(1, 3)});
}

}  // namespace

std::vector<Step> arithSteps() {
  return stepsOf<integerOp, integerOp, integerOp, ranged, ranged, promised, extended, integerMath, indexOp, floatOp,
                 floatOp, floatMath, floatMath, cast, cast, chosen, comparedAfterCast>();
}

}  // namespace upstream

Dialect arithDialect() {
  using namespace dtype;
  Dialect dialect = upstream::dialectOf("arith", Type::Form::scalar, upstream::arithSteps(), upstream::firstArgument);
  dialect.types = {i1, i8, i8, i16, i32, i32, i64, i64, dtype::index, f16, bf16, f32, f32, f32, f64};
  dialect.mostSteps = 4;
  return dialect;
}

}  // namespace assay::fuzz
