#include "interpreter/ir/affine.h"

#include <mlir/IR/AffineMap.h>
#include <mlir/IR/IntegerSet.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/value/marks.h"

namespace assay::ir {
namespace {

using Kind = AffineSum::Compound::Kind;

void addInput(AffineSum& sum, size_t input, int64_t factor) {
  const auto found = std::ranges::find(sum.terms, input, &AffineSum::Term::input);
  if (found == sum.terms.end()) {
    sum.terms.push_back({input, factor});
  } else {
    found->factor += factor;
  }
}

Kind kindOf(mlir::AffineExprKind kind) {
  switch (kind) {
    case mlir::AffineExprKind::FloorDiv:
      return Kind::floorDiv;
    case mlir::AffineExprKind::CeilDiv:
      return Kind::ceilDiv;
    case mlir::AffineExprKind::Mod:
      return Kind::mod;
    default:
      return Kind::product;
  }
}

void add(AffineSum& sum, mlir::AffineExpr expression, int64_t factor, size_t dimensionCount) {
  if (const auto constant = mlir::dyn_cast<mlir::AffineConstantExpr>(expression)) {
    sum.constant += factor * constant.getValue();
    return;
  }
  if (const auto dimension = mlir::dyn_cast<mlir::AffineDimExpr>(expression))
    return addInput(sum, dimension.getPosition(), factor);
  if (const auto symbol = mlir::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return addInput(sum, dimensionCount + symbol.getPosition(), factor);
  const auto binary = mlir::cast<mlir::AffineBinaryOpExpr>(expression);
  if (binary.getKind() == mlir::AffineExprKind::Add) {
    add(sum, binary.getLHS(), factor, dimensionCount);
    return add(sum, binary.getRHS(), factor, dimensionCount);
  }
  const auto right = mlir::dyn_cast<mlir::AffineConstantExpr>(binary.getRHS());
  if (binary.getKind() == mlir::AffineExprKind::Mul && right)
    return add(sum, binary.getLHS(), factor * right.getValue(), dimensionCount);
  std::vector<AffineSum> sides(2);
  add(sides[0], binary.getLHS(), 1, dimensionCount);
  add(sides[1], binary.getRHS(), 1, dimensionCount);
  sum.compounds.push_back({kindOf(binary.getKind()), factor, std::move(sides)});
}

AffineMap compiled(size_t dimensionCount, size_t symbolCount, llvm::ArrayRef<mlir::AffineExpr> expressions) {
  AffineMap map;
  map.dimensionCount = dimensionCount;
  map.symbolCount = symbolCount;
  for (const mlir::AffineExpr expression : expressions) add(map.results.emplace_back(), expression, 1, dimensionCount);
  return map;
}

int64_t apply(Kind kind, int64_t left, int64_t right) {
  if (kind == Kind::product) return left * right;
  requireDefined(right > 0, "an affine expression divides by ", right, ", which is not positive");
  const int64_t rest = left % right;
  if (kind == Kind::mod) return rest < 0 ? rest + right : rest;
  return left / right + (kind == Kind::floorDiv ? (rest < 0 ? -1 : 0) : (rest > 0 ? 1 : 0));
}

}  // namespace

int64_t AffineSum::sumOfCompounds(std::span<const int64_t> inputs) const {
  int64_t sum = 0;
  for (const Compound& each : compounds)
    sum += each.factor * apply(each.kind, each.sides[0](inputs), each.sides[1](inputs));
  return sum;
}

bool AffineSum::overflows(std::span<const int64_t> inputs) const {
  __int128 sum = constant;
  bool isBeyond = false;
  const auto add = [&](__int128 factor, int64_t value) {
    isBeyond |= __builtin_add_overflow(sum, factor * value, &sum);
  };
  for (const Term& term : terms) add(term.factor, inputs[term.input]);
  for (const Compound& each : compounds) {
    if (each.sides[0].overflows(inputs) || each.sides[1].overflows(inputs)) return true;
    const int64_t left = each.sides[0](inputs);
    const int64_t right = each.sides[1](inputs);
    int64_t product = 0;
    if (each.kind == Compound::Kind::product && __builtin_mul_overflow(left, right, &product)) return true;
    add(each.factor, apply(each.kind, left, right));
  }
  return isBeyond || sum != static_cast<int64_t>(sum);
}

std::optional<size_t> AffineSum::soleInput() const {
  if (!isLinear() || constant != 0 || terms.size() != 1 || terms[0].factor != 1) return std::nullopt;
  return terms[0].input;
}

AffineMap::AffineMap(const Attribute& attribute) {
  const auto written = mlir::dyn_cast_or_null<mlir::AffineMapAttr>(unwrap(attribute));
  verify(static_cast<bool>(written), "the attribute '", attribute.name(), "' must be an affine map");
  const mlir::AffineMap map = written.getValue();
  *this = compiled(map.getNumDims(), map.getNumSymbols(), map.getResults());
}

Ints AffineMap::operator()(std::span<const int64_t> inputs) const {
  Ints values;
  values.reserve(results.size());
  for (const AffineSum& result : results) values.push_back(result(inputs));
  return values;
}

AffineMap layoutOf(Value memref) {
  const mlir::Type type = mlir::Value::getFromOpaquePointer(memref.impl()).getType();
  const mlir::AffineMap map = mlir::cast<mlir::MemRefType>(type).getLayout().getAffineMap();
  return compiled(map.getNumDims(), map.getNumSymbols(), map.getResults());
}

bool hasUnitProperty(Op op, std::string_view name) {
  const auto properties = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(unwrap(op)->getPropertiesAsAttribute());
  return properties && mlir::isa_and_present<mlir::UnitAttr>(properties.get(name));
}

IntegerSet::IntegerSet(const Attribute& attribute) {
  const auto written = mlir::dyn_cast_or_null<mlir::IntegerSetAttr>(unwrap(attribute));
  verify(static_cast<bool>(written), "the attribute '", attribute.name(), "' must be an integer set");
  const mlir::IntegerSet set = written.getValue();
  constraints = compiled(set.getNumDims(), set.getNumSymbols(), set.getConstraints());
  mustBeZero.assign(set.getEqFlags().begin(), set.getEqFlags().end());
}

bool IntegerSet::contains(std::span<const int64_t> inputs) const {
  for (size_t i = 0; i < mustBeZero.size(); ++i) {
    const int64_t value = constraints.results[i](inputs);
    if (mustBeZero[i] ? value != 0 : value < 0) return false;
  }
  return true;
}

}  // namespace assay::ir
