// Dot products.
#include "interpreter/ops/hlo/contraction.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/ops/hlo/conversion.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"

namespace assay {
namespace hlo {
namespace {

Ints freeAxes(const Ints& batch, const Ints& contracting, int64_t rank) {
  Ints named = batch;
  named.insert(named.end(), contracting.begin(), contracting.end());
  math::requireDistinctAxes(named, rank, "the batching and contracting dimensions");
  return math::otherAxes(named, rank);
}

// Each operand is rounded to a narrow type, or split into a sum of such numbers, and the products are summed in
// another.
struct Algorithm {
  explicit Algorithm(const ir::Attribute& record) {
    record.expectFields({"lhs_precision_type", "rhs_precision_type", "accumulation_type", "lhs_component_count",
                         "rhs_component_count", "num_primitive_operations", "allow_imprecise_accumulation"});
    lhs = record.field("lhs_precision_type").text();
    rhs = record.field("rhs_precision_type").text();
    products = record.field("num_primitive_operations").as<int64_t>();
    const std::string sum = record.field("accumulation_type").text();
    const bool small = lhs.starts_with("f8") && rhs.starts_with("f8");
    static constexpr std::array<std::string_view, 11> kKnown{"f16 f16 1",  "f16 f32 1",  "bf16 bf16 1", "bf16 f32 1",
                                                             "bf16 f32 3", "bf16 f32 6", "bf16 f32 9",  "tf32 f32 1",
                                                             "tf32 f32 3", "f32 f32 1",  "f64 f64 1"};
    const bool known = small ? sum == "f32" && products == 1
                             : lhs == rhs && !record.field("allow_imprecise_accumulation", false) &&
                                   std::ranges::count(kKnown, concat(lhs, " ", sum, " ", products)) > 0;
    verify(known && record.field("lhs_component_count").as<int64_t>() == 1 &&
               record.field("rhs_component_count").as<int64_t>() == 1,
           "there is no such dot algorithm as ", record.text());
    accumulator = record.field("accumulation_type").as<ElementType>();
  }

  // Integers are multiplied exactly, and so are complex numbers whose parts the algorithm holds.
  bool appliesTo(ElementType type) const {
    return type.is(kReal) || (type.is(kComplex) && lhs != type.component().name());
  }

  // The largest first.
  Tensors components(const Tensor& x, const std::string& precision) const {
    static const auto kSubtract = math::Elementwise::binary([]<Real T>(T a, T b) { return a - b; });
    const std::optional<ElementType> narrow = ElementType::named(precision);
    Tensors parts;
    Tensor rest = convert(x, dtype::f64);
    // A number that is split stays finite, though it would round to an infinity.
    const double largest = narrow ? narrow->largestFinite() : 0x1.ffcp127;
    const auto bounded = math::Elementwise::unary([&](Real auto a) -> double {
      return products > 1 && std::abs(a) <= FLT_MAX ? std::clamp<double>(a, -largest, largest) : a;
    });
    for (int64_t count = std::min<int64_t>(products / 3 + 1, 3); count > 0; --count) {
      parts.push_back(narrow ? convert(convert(bounded(rest), *narrow), dtype::f64)
                             : reducePrecision(bounded(rest), 8, 10));
      if (count > 1) rest = kSubtract(rest, parts.back());
    }
    return parts;
  }

  Tensor multiply(const Tensor& x, const Tensor& y, const math::DotAxes& axes) const {
    static const auto kAdd = math::Elementwise::binary([]<Real T>(T a, T b) { return a + b; });
    // An infinite operand leaves NaN in the small terms, which must not spoil the product of the largest parts.
    static const auto kAddLargest = math::Elementwise::binary(
        []<Real T>(T small, T large) { return std::isfinite(small) ? small + large : large; });
    if (x.type().is(kComplex)) unsupported("a dot algorithm that rounds complex numbers is not supported");
    const Tensors left = components(x, lhs);
    const Tensors right = components(y, rhs);
    Tensor sum;
    for (size_t i = left.size(); i-- > 0;) {
      for (size_t j = products == 9 ? right.size() : right.size() - i; j-- > 0;) {
        const Tensor term = math::dotGeneral(left[i], right[j], axes, accumulator);
        sum = sum ? (i + j == 0 ? kAddLargest : kAdd)(sum, term) : term;
      }
    }
    return sum;
  }

  std::string lhs;
  std::string rhs;
  ElementType accumulator;
  int64_t products;
};

Tensor dotProduct(const Tensor& lhs, const Tensor& rhs, const math::DotAxes& axes, ElementType result) {
  return convert(math::dotGeneral(lhs, rhs, axes, productType(lhs, rhs, result)), result);
}

void verifyDotWeights(ElementType rhs, const math::DotAxes& axes) {
  if (!rhs.is(kQuantized)) return;
  verify(std::ranges::all_of(rhs.quantization().zeroPoints, [](int64_t zeroPoint) { return zeroPoint == 0; }),
         "the zero points of the right operand must be 0, got ", rhs);
  verify(!quantizedAxis(rhs) || std::ranges::count(axes.rhsContracting, *quantizedAxis(rhs)) == 0,
         "the right operand cannot be quantized along an axis that is contracted");
}

Kernel dotGeneral(OpView& op) {
  const math::DotAxes axes = readDotAxes(op.attr<ir::Attribute>("dot_dimension_numbers"));
  const ElementType result = op.resultType().element;
  const bool precise = asksForPrecision(op);
  std::optional<Algorithm> algorithm;
  if (const ir::Attribute record = op.find("algorithm")) algorithm.emplace(record);
  verify(!precise || !algorithm, "precision_config must be DEFAULT when there is an algorithm");
  const auto rule = [=](const TensorTypes& in) {
    verifyProductTypes(in[0].element, in[1].element, result);
    verifyDotWeights(in[1].element, axes);
    return TensorTypes{{result, dotShape(in[0].shape, in[1].shape, axes)}};
  };
  const Kernel kernel = [=, type = expressedType(result)](const Tensor& lhs, const Tensor& rhs) {
    return algorithm && algorithm->appliesTo(lhs.type()) ? convert(algorithm->multiply(lhs, rhs, axes), type)
                                                         : dotProduct(lhs, rhs, axes, type);
  };
  return constrained(op, rule, dequantizing(op, kernel), Granularity::perAxis);
}

// Of vectors and matrices.
Kernel dot(OpView& op) {
  asksForPrecision(op);
  const auto axesFor = [](int64_t rank) { return math::DotAxes{{}, {}, {rank - 1}, {0}}; };
  const auto rule = [=](const TensorTypes& in) {
    for (const TensorType& type : in)
      verify(type.rank() == 1 || type.rank() == 2, type, " is not a vector or a matrix");
    return TensorTypes{{dtype::none, dotShape(in[0].shape, in[1].shape, axesFor(in[0].rank()))}};
  };
  const Kernel kernel = [=, type = expressedType(op.resultType().element)](const Tensor& lhs, const Tensor& rhs) {
    return dotProduct(lhs, rhs, axesFor(lhs.rank()), type);
  };
  return constrained(op, rule, dequantizing(op, kernel), Granularity::perAxis);
}

template <size_t OperandCount>
Kernel einsum(OpView& op) {
  verify(op.operandCount() == OperandCount, "takes ", counted(OperandCount, "operand"), ", got ", op.operandCount());
  const ElementType type = expressedType(op.resultType().element);
  return dequantizing(op, [=, equation = op.attr<std::string>("einsum_config")](const Tensors& operands) {
    return convert(math::einsum(equation, operands, productType(operands.front(), operands.back(), type)), type);
  });
}

}  // namespace

void verifyProductTypes(ElementType lhs, ElementType rhs, ElementType result) {
  verify(lhs.is(kQuantized) == result.is(kQuantized) && (rhs.is(kQuantized) || !lhs.is(kQuantized)), "cannot multiply ",
         lhs, " by ", rhs, " into ", result, ": either the right operand or all three may be quantized");
  if (!rhs.is(kQuantized)) return;
  verify(expressedType(lhs) == expressedType(rhs) && expressedType(rhs) == expressedType(result), lhs, ", ", rhs,
         " and ", result, " must stand for one type of number");
  verify(!quantizedAxis(lhs), "the left operand cannot be quantized per axis");
  verify(quantizedAxis(rhs) || !quantizedAxis(result),
         "the result is quantized per axis, but the right operand is not");
  verify(!lhs.is(kQuantized) || lhs.storageType() == rhs.storageType(), "the operands must be stored alike, got ", lhs,
         " and ", rhs);
}

ElementType productType(const Tensor& lhs, const Tensor& rhs, ElementType result) {
  const auto level = [](ElementType type) {
    return std::pair(type.is(kComplex) ? 3 : type.is(kReal) ? 2 : type.is(kInteger) ? 1 : 0, type.bits());
  };
  return std::max({result, lhs.type(), rhs.type()}, [&](ElementType a, ElementType b) { return level(a) < level(b); });
}

bool asksForPrecision(OpView& op) {
  const auto precisions = op.attr<std::vector<std::string>>("precision_config", {});
  verify(precisions.size() <= 2, "precision_config has ", precisions.size(), " entries for two operands");
  for (const std::string& precision : precisions) {
    if (precision == "PACKED_NIBBLE") unsupported("the precision PACKED_NIBBLE is not supported");
    verify(precision == "DEFAULT" || precision == "HIGH" || precision == "HIGHEST", "there is no precision ",
           precision);
  }
  return std::ranges::count(precisions, "DEFAULT") != std::ssize(precisions);
}

math::DotAxes readDotAxes(const ir::Attribute& record) {
  record.expectFields({"lhs_batching_dimensions", "rhs_batching_dimensions", "lhs_contracting_dimensions",
                       "rhs_contracting_dimensions"});
  return {record.field<Ints>("lhs_batching_dimensions", {}), record.field<Ints>("rhs_batching_dimensions", {}),
          record.field<Ints>("lhs_contracting_dimensions", {}), record.field<Ints>("rhs_contracting_dimensions", {})};
}

Shape dotShape(const Shape& lhs, const Shape& rhs, const math::DotAxes& axes) {
  const Shape rows = math::pick(lhs, freeAxes(axes.lhsBatch, axes.lhsContracting, std::ssize(lhs)));
  const Shape columns = math::pick(rhs, freeAxes(axes.rhsBatch, axes.rhsContracting, std::ssize(rhs)));
  mergeShapes(math::pick(lhs, axes.lhsContracting), math::pick(rhs, axes.rhsContracting), "the contracted axes");
  Shape shape = mergeShapes(math::pick(lhs, axes.lhsBatch), math::pick(rhs, axes.rhsBatch), "the batch axes");
  shape.insert(shape.end(), rows.begin(), rows.end());
  shape.insert(shape.end(), columns.begin(), columns.end());
  return shape;
}

}  // namespace hlo

void addHloContraction(Registry& ops) {
  using namespace hlo;
  constexpr OpTraits kAny{.types = kTensorElements};
  add(ops, "dot_general", dotGeneral, kAny, contracts(0, 1));
  add(ops, "dot", dot, kAny, contracts(0, 1));
  add(ops, "einsum", einsum<2>, kAny, contracts(0, 1));
  add(ops, "unary_einsum", einsum<1>, kAny, accumulates({0}) | Fact::orderFree);
}

}  // namespace assay
