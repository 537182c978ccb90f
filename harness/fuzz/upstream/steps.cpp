#include "harness/fuzz/upstream/steps.h"

#include <algorithm>

#include "interpreter/value/convert.h"

namespace assay::fuzz::upstream {
namespace {

// Passes regroup affine expressions as they would whole numbers, so nothing is promised where a part could overflow.
bool defines(ir::Op op, std::span<const Tensor* const> operands) {
  const auto isModest = [](const Tensor* x) {
    return x->type() != dtype::index || std::abs(elementAt<double>(*x, 0)) < 0x1p16;
  };
  return op.dialect() != "affine" || std::ranges::all_of(operands, isModest);
}

}  // namespace

Dialect dialectOf(std::string name, Type::Form form, std::vector<Step> steps,
                  Value (*firstArgument)(Random&, ElementType)) {
  using namespace dtype;
  return {.name = std::move(name),
          .constantOp = "arith.constant",
          .types = {i32, i32, i32, i32, i8, i64, f32, f32, f32},
          .steps = std::move(steps),
          .isUpstream = true,
          .form = form,
          .firstArgument = firstArgument,
          .mostSteps = 5,
          .defines = defines};
}

Value scalarOf(ElementType type) { return {.element = type, .form = Type::Form::scalar}; }

Value vectorOf(ElementType type, Shape shape) {
  return {.element = type, .shape = std::move(shape), .form = Type::Form::vector};
}

Value memrefOf(ElementType type, Shape shape) {
  return {.element = type, .shape = std::move(shape), .form = Type::Form::buffer};
}

Value anyScalar(Random& /*random*/, ElementType type) { return scalarOf(type); }

Values followedBy(Values first, const Values& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

ir::NamedAttribute segments(Ints sizes) { return {"operandSegmentSizes", ir::Array{std::move(sizes), dtype::i32}}; }

Value integerConstant(Draft& draft, int64_t number, ElementType type) {
  return draft.constantOf(fromScalar(type, number), Type::Form::scalar);
}

Value holding(Draft& draft, int64_t number, ElementType type) {
  Random& random = draft.random();
  if (random.chance(0.55)) return integerConstant(draft, number, type);
  Value argument = draft.argumentOf(fromScalar(type, number), scalarOf(type));
  if (random.chance(0.4)) return argument;
  const Value limit = integerConstant(draft, std::abs(number) + random.between(1, 4), type);
  return draft.emit(number < 0 || random.chance(0.3) ? "arith.remsi" : "arith.remui", {argument, limit}, argument);
}

Values indices(Draft& draft, const Ints& numbers) {
  const bool areConstant = draft.random().chance(0.6);
  Values values;
  for (const int64_t number : numbers)
    values.push_back(areConstant ? integerConstant(draft, number) : holding(draft, number));
  return values;
}

Ints anyIndex(Draft& draft, const Shape& shape) {
  Ints index;
  for (const int64_t extent : shape) index.push_back(draft.random().between(0, extent - 1));
  return index;
}

Value converted(Draft& draft, const Value& x, ElementType type) {
  const ElementType from = x.element;
  if (from == type) return x;
  const bool isSigned = draft.random().chance(0.6);
  const auto cast = [&](const char* op) { return draft.emit(op, {x}, x.withElement(type)); };
  const bool hasIndex = from == dtype::index || type == dtype::index;
  if (from.is(kReal) && type.is(kReal)) {
    if (from.bits() == type.bits()) return converted(draft, converted(draft, x, dtype::f32), type);
    return cast(from.bits() < type.bits() ? "arith.extf" : "arith.truncf");
  }
  if (hasIndex && (from.is(kReal) || type.is(kReal))) return converted(draft, converted(draft, x, dtype::i32), type);
  if (hasIndex) return cast(isSigned ? "arith.index_cast" : "arith.index_castui");
  if (from.is(kReal)) return cast(isSigned ? "arith.fptosi" : "arith.fptoui");
  if (type.is(kReal)) return cast(isSigned ? "arith.sitofp" : "arith.uitofp");
  return cast(type.bits() < from.bits() ? "arith.trunci" : isSigned ? "arith.extsi" : "arith.extui");
}

Value compared(Draft& draft, const Value& x, const Value& y) {
  const bool isReal = x.element.is(kReal);
  return draft.emit(isReal ? "arith.cmpf" : "arith.cmpi", {x, y}, x.withElement(dtype::i1),
                    {{"predicate", draft.random().between(0, isReal ? 15 : 9)}});
}

const char* anyFold(Draft& draft, ElementType type) {
  if (type.is(kReal))
    return draft.random().pick({"arith.addf", "arith.addf", "arith.mulf", "arith.maximumf", "arith.minimumf"});
  return draft.random().pick({"arith.addi", "arith.addi", "arith.addi", "arith.addi", "arith.muli", "arith.xori",
                              "arith.xori", "arith.andi", "arith.ori", "arith.maxsi", "arith.minsi", "arith.maxui",
                              "arith.minui"});
}

Value combined(Draft& draft, const Value& x, const Value& y) {
  const char* op = anyFold(draft, x.element);
  if (draft.random().chance(0.3)) op = x.element.is(kReal) ? "arith.subf" : "arith.subi";
  return draft.emit(op, draft.random().chance(0.5) ? Values{x, y} : Values{y, x}, x);
}

Value mixed(Draft& draft, const Value& x, const Value& scalar) {
  const Value y = converted(draft, scalar, x.element);
  return combined(draft, x, isScalar(x) ? y : draft.emit(isVector(x) ? "vector.broadcast" : "tensor.splat", {y}, x));
}

Value varied(Draft& draft, const Value& x) {
  Value y = x;
  for (int more = draft.random().pick({0, 1, 1, 2}); more > 0; --more) {
    const bool isUnary = x.element.is(kReal) && draft.random().chance(0.4);
    y = isUnary ? draft.emit(draft.random().pick({"arith.negf", "math.absf"}), {y}, y)
                : combined(draft, y, draft.partner(y));
  }
  return y;
}

Term dimension(int64_t number) { return {Term::Kind::dimension, number}; }
Term symbol(int64_t number) { return {Term::Kind::symbol, number}; }
Term literal(int64_t number) { return {Term::Kind::constant, number}; }
Term operator+(Term x, Term y) { return {Term::Kind::sum, 0, {std::move(x), std::move(y)}}; }
Term operator*(Term x, Term y) { return {Term::Kind::product, 0, {std::move(x), std::move(y)}}; }
Term operator/(Term x, Term y) { return {Term::Kind::floorQuotient, 0, {std::move(x), std::move(y)}}; }
Term operator%(Term x, Term y) { return {Term::Kind::remainder, 0, {std::move(x), std::move(y)}}; }

ir::AffineSketch projection(int64_t rank, const Ints& dimensions) {
  ir::AffineSketch map{rank};
  for (const int64_t number : dimensions) map.results.push_back(dimension(number));
  return map;
}

}  // namespace assay::fuzz::upstream
