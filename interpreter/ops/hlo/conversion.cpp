// Changing element types, by value and by bits.
#include "interpreter/ops/hlo/conversion.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/truncation.h"

namespace assay {
namespace hlo {
namespace {

TensorTypes keepsShape(const TensorTypes& in) { return {{dtype::none, in[0].shape}}; }

Kernel convertingTo(ElementType type) {
  // The imaginary part is dropped first, even on the way to a boolean.
  return [type](const Tensor& x) {
    return markingOverflows(convertValues(type == dtype::i1 ? convert(x, x.type().component()) : x, type), x);
  };
}

Kernel convertOp(OpView& op) {
  declareIdentity(op);
  return constrained(op, keepsShape, convertingTo(op.resultType().element));
}

Kernel uniformQuantize(OpView& op) {
  const ElementType type = op.resultType().element;
  verifyCompatibleElements(expressedType(op.operandType(0).element), type.quantization().expressed,
                           "the numbers that the operand and the result stand for");
  return constrained(op, keepsShape, convertingTo(type), Granularity::perAxis);
}

Kernel uniformDequantize(OpView& op) {
  const auto rule = [](const TensorTypes& in) { return TensorTypes{{expressedType(in[0].element), in[0].shape}}; };
  return constrained(op, rule, dequantize, Granularity::perAxis);
}

// An element of the wider type is the last axis of the narrower one.
Shape bitcastShape(const TensorType& from, ElementType to) {
  verify(from.element.is(kComplex) == to.is(kComplex), "cannot read complex numbers as others, or others as them");
  const auto [narrow, wide] = std::minmax({from.element.bits(), to.bits()});
  verify(narrow > 0 && wide % narrow == 0, "the widths of ", from.element, " and ", to, " do not divide each other");
  Shape shape = from.shape;
  if (from.element.bits() > to.bits()) shape.push_back(wide / narrow);
  if (from.element.bits() < to.bits()) {
    verify(!shape.empty() && compatibleSizes(shape.back(), wide / narrow), "the last axis of ", from, " must hold the ",
           wide / narrow, " parts of one ", to);
    shape.pop_back();
  }
  return shape;
}

// Little-endian: the first part is the lowest bits.
Tensor bitcast(const Tensor& x, ElementType type) {
  const auto fillsBytes = [](ElementType element) { return element.bits() == 8 * element.bytes(); };
  const bool aligned = fillsBytes(x.type()) && fillsBytes(type);
  if (aligned && x.type().bits() == type.bits()) return x.retyped(type);
  Tensor result(type, bitcastShape(typeOf(x), type));
  const auto* in = static_cast<const uint8_t*>(x.data());
  auto* out = static_cast<uint8_t*>(result.mutableData());
  if (aligned) {
    std::memcpy(out, in, x.byteSize());
    return result;
  }
  const auto placeOf = [](int64_t bit, ElementType element) {
    return bit / element.bits() * 8 * element.bytes() + bit % element.bits();
  };
  for (int64_t bit = 0; bit < x.size() * x.type().bits(); ++bit) {
    const int64_t from = placeOf(bit, x.type());
    const int64_t to = placeOf(bit, type);
    out[to / 8] |= (in[from / 8] >> from % 8 & 1) << to % 8;
  }
  // Converting extends the sign of a narrow integer.
  return type.is(kInteger | kQuantized) ? convert(result.retyped(ElementType::integer(8 * type.bytes(), false)), type)
                                        : result;
}

Kernel bitcastConvert(OpView& op) {
  const ElementType type = op.resultType().element;
  return constrained(
      op, [type](const TensorTypes& in) { return TensorTypes{{type, bitcastShape(in[0], type)}}; },
      [type](const Tensor& x) { return bitcast(x, type); }, Granularity::perAxis);
}

Kernel reducePrecisionOp(OpView& op) {
  const auto exponentBits = op.attr<int64_t>("exponent_bits");
  const auto mantissaBits = op.attr<int64_t>("mantissa_bits");
  verify(exponentBits >= 1 && mantissaBits >= 0, "there is no format with ", exponentBits, " bits of exponent and ",
         mantissaBits, " of mantissa");
  const Kernel kernel = [=](const Tensor& x) { return reducePrecision(x, exponentBits, mantissaBits); };
  return constrained(op, [](const TensorTypes& in) { return in; }, dequantizing(op, kernel));
}

// Rounds away from zero when the random bits, read as a fraction, are below the operand's fractional part.
Kernel stochasticConvert(OpView& op) {
  const ElementType type = op.resultType().element;
  if (!type.is(kInteger)) unsupported("only conversions to integers are supported, not to ", type);
  const auto rule = [](const TensorTypes& in) {
    verify(in[1].element.is(kUnsigned) && in[1].element.bits() == in[0].element.bits(),
           "the random bits must be unsigned and as wide as ", in[0].element, ", got ", in[1]);
    return TensorTypes{{dtype::none, mergeShapes(in, "the operands")}};
  };
  return constrained(op, rule, [type](const Tensor& x, const Tensor& random) {
    std::vector<double> values = toVector<double>(x);
    const std::vector<uint64_t> bits = toVector<uint64_t>(random);
    for (size_t i = 0; i < values.size(); ++i) {
      double whole = 0;
      const double fraction = std::modf(std::abs(values[i]), &whole);
      if (fraction > 0 && bits[i] < static_cast<uint64_t>(std::ldexp(fraction, random.type().bits()))) ++whole;
      values[i] = std::copysign(whole, values[i]);
    }
    return fromVector(type, x.shape(), values);
  });
}

}  // namespace

Tensor reducePrecision(const Tensor& x, int64_t exponentBits, int64_t mantissaBits) {
  const int ownMantissa = x.type().precision() - 1;
  const int ownExponent = x.type().bits() - 1 - ownMantissa;
  const int kept = static_cast<int>(std::min<int64_t>(mantissaBits, ownMantissa));
  const int leastExponent = std::ilogb(x.type().smallestNormal());
  std::vector<double> values = toVector<double>(x);
  for (double& value : values) {
    if (std::isnan(value) && mantissaBits == 0) value = INFINITY;
    if (!std::isfinite(value) || value == 0) continue;
    const int exponent = std::max(std::ilogb(value), leastExponent);
    const double scaled = std::ldexp(value, kept - exponent);
    // With no mantissa left, the bit that a tie makes even is the exponent's lowest.
    const bool tiesDown = kept == 0 && std::abs(scaled) == 1.5 && (exponent - leastExponent) % 2 == 1;
    value = std::ldexp(tiesDown ? std::trunc(scaled) : std::nearbyint(scaled), exponent - kept);
    if (exponentBits >= ownExponent || value == 0) continue;
    const int bias = (1 << (exponentBits - 1)) - 1;
    if (std::ilogb(value) > bias) {
      value = std::copysign(INFINITY, value);
    } else if (std::ilogb(value) <= -bias) {
      value = std::copysign(0.0, value);
    }
  }
  return fromVector(x.type(), x.shape(), values);
}

}  // namespace hlo

void addHloConversion(Registry& ops) {
  using namespace hlo;
  add(ops, "convert", convertOp, {.types = kTensorElements}, Flow::elementwise | Fact::conversion);
  add(ops, "bitcast_convert", bitcastConvert, {.types = kTensorElements}, bitcastFacts());
  add(ops, "reduce_precision", reducePrecisionOp, {.types = kReal | kQuantized}, Flow::elementwise);
  add(ops, "uniform_quantize", uniformQuantize, {.types = kReal | kQuantized}, Flow::elementwise);
  add(ops, "uniform_dequantize", uniformDequantize, {.types = kQuantized}, Flow::elementwise);
  ops.add("mhlo.stochastic_convert", stochasticConvert, {.types = kReal}, Flow::elementwise | Fact::readsBits);
}

}  // namespace assay
