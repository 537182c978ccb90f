// Comparing and choosing elements: compare, select and clamp.
#include "interpreter/ops/hlo/comparison.h"

#include <algorithm>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/hlo/elementwise.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/scalar.h"

namespace assay {
namespace hlo {
namespace {

template <class Relation>
math::Elementwise comparing() {
  return math::Elementwise::binary([]<Element T>(T x, T y) -> bool {
    if constexpr (Complex<T>) {
      return x.real() == y.real() ? Relation()(x.imag(), y.imag()) : Relation()(x.real(), y.real());
    } else {
      return Relation()(x, y);
    }
  });
}

const math::Elementwise& relationOf(Comparison::Direction direction) {
  static const std::array kFunctions{comparing<std::equal_to<>>(),      comparing<std::not_equal_to<>>(),
                                     comparing<std::greater_equal<>>(), comparing<std::greater<>>(),
                                     comparing<std::less_equal<>>(),    comparing<std::less<>>()};
  return kFunctions[static_cast<size_t>(direction)];
}

bool suits(std::string_view compareType, ElementType element) {
  if (compareType == "SIGNED") return element.is(kSigned | kQuantized);
  if (compareType == "UNSIGNED") return element.is(kUnsigned | kBoolean | kQuantized);
  if (compareType == "FLOAT") return element.is(kInexact | kQuantized);
  return compareType == "TOTALORDER" ? !element.is(kComplex) : compareType == "NOTYPE";
}

Kernel compare(OpView& op) {
  op.ignore({"comparison_direction", "compare_type"});
  const auto rule = [](const TensorTypes& in) {
    verifyCompatibleElements(in[0].element, in[1].element, "the operands");
    return TensorTypes{{dtype::i1, mergeShapes(in, "the operands")}};
  };
  const Comparison comparison(op.op());
  if (!comparison.totalOrder) declareElementwise(op, relationOf(comparison.direction));
  const Kernel kernel = [comparison](const Tensor& x, const Tensor& y) { return comparison(x, y); };
  return constrained(op, rule, dequantizing(op, kernel));
}

// `part` is a scalar, or has the shape of the whole.
Shape mergeUnlessScalar(const Shape& whole, const TensorType& part, std::string_view what) {
  return part.rank() == 0 ? whole : mergeShapes(whole, part.shape, what);
}

Kernel select(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    verifyElements(in[0], kBoolean, "the predicate");
    verifyCompatibleElements(in[1].element, in[2].element, "the choices");
    const Shape shape = mergeShapes(in[1].shape, in[2].shape, "the choices");
    return TensorTypes{{in[1].element, mergeUnlessScalar(shape, in[0], "the choices and the predicate")}};
  };
  declareChoice(op);
  return constrained(op, rule, moving(op, math::select));
}

Kernel clamp(OpView& op) {
  const auto rule = [](const TensorTypes& in) {
    Shape shape = in[1].shape;
    for (const TensorType& bound : {in[0], in[2]}) {
      verifyCompatibleElements(in[1].element, bound.element, "the operand and its bounds");
      shape = mergeUnlessScalar(shape, bound, "the operand and its bounds");
    }
    return TensorTypes{{in[1].element, shape}};
  };
  const auto function =
      math::Elementwise::ternary([]<Element T>(T low, T x, T high) { return Minimum()(Maximum()(x, low), high); });
  declareElementwise(op, function);
  const Kernel kernel = [=](const Tensor& low, const Tensor& x, const Tensor& high) { return function(low, x, high); };
  return constrained(op, rule, dequantizing(op, kernel));
}

}  // namespace

Comparison::Comparison(ir::Op op) {
  static constexpr std::array<std::string_view, 6> kDirections{"EQ", "NE", "GE", "GT", "LE", "LT"};
  const ir::Attribute given = op.attribute("comparison_direction");
  verify(given && !op.operands().empty(), "a comparison needs operands and a comparison_direction");
  const auto position = std::ranges::find(kDirections, given.as<std::string>()) - kDirections.begin();
  verify(position < std::ssize(kDirections), "there is no comparison_direction ", given.as<std::string>());
  direction = static_cast<Direction>(position);

  const ir::Attribute type = op.attribute("compare_type");
  const std::string compareType = type ? type.as<std::string>() : "NOTYPE";
  const ElementType element = op.operands()[0].type().element;
  verify(suits(compareType, element), "the compare_type ", compareType, " does not suit elements of type ", element);
  totalOrder = compareType == "TOTALORDER";
}

Tensor Comparison::operator()(const Tensor& x, const Tensor& y) const {
  const math::Elementwise& function = relationOf(direction);
  return totalOrder ? function(totalOrderKeys(x), totalOrderKeys(y)) : function(x, y);
}

Tensor totalOrderKeys(const Tensor& x) {
  const ElementType type = x.type();
  if (!type.is(kReal)) return x;
  Ints keys = toVector<int64_t>(x.retyped(ElementType::integer(8 * type.bytes(), false)));
  if (type.name() != "f8E8M0FNU") {  // which has no sign
    const int64_t magnitude = INT64_MAX >> (64 - type.bits());
    for (int64_t& key : keys) key = (key & ~magnitude) == 0 ? key : ~(key & magnitude);
  }
  return fromVector(dtype::i64, x.shape(), keys);
}

}  // namespace hlo

void addHloComparison(Registry& ops) {
  using namespace hlo;
  add(ops, "compare", compare, {.types = kTensorElements}, Flow::elementwise | Fact::comparison);
  add(ops, "select", select, {.types = kTensorElements, .typedOperand = 1}, Flow::select);
  add(ops, "clamp", clamp, {.types = kTensorElements}, Flow::elementwise | Fact::extremum);
}

}  // namespace assay
