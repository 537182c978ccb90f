// Casts, rescaling and tables.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

// A float becomes the nearest integer that the type holds.
Kernel cast(OpView& op) {
  return [type = storedResult(op)](const Tensor& x) {
    if (!x.type().is(kReal) || !type.is(kInteger)) return convert(x, type);
    std::vector<double> values = toVector<double>(x);
    for (double& value : values) value = std::nearbyint(value);
    Tensor result = fromVector(type, x.shape(), values);
    markWhere(result, Mark::poison, [&](int64_t at) { return std::isnan(values[at]); });
    return result;
  };
}

// One side of a rescaling. Its flag says how the bits are read, whatever the type's own sign.
struct Side {
  Side(ElementType stored, bool isUnsigned) : type(ElementType::integer(stored.bits(), !isUnsigned)) {}

  int64_t zeroPoint(const Tensor& given, std::string_view name) const {
    require(given.size() == 1, name, " must have one element, got ", given);
    const auto value = elementAt<int64_t>(convert(given, type), 0);
    require(value == 0 || type.bits() == 8 || (type == dtype::u16 && value == 32768), name, " cannot be ", value,
            " for elements of type ", type);
    return value;
  }

  ElementType type;
};

// INEXACT_ROUND lets an engine compute in f32, and so give any integer within a bound of the exact result.
bool hasRoom(Exact value, Exact multiplier, Exact shift, double zeroPoint, ElementType type) {
  const double exact = std::ldexp(static_cast<double>(value * multiplier), -static_cast<int>(shift));
  const double bound = 0.5 + std::ldexp(3 * std::abs(exact) + std::abs(exact + zeroPoint), -24);
  const auto clipped = [&](double end) {
    return std::clamp(end, static_cast<double>(type.lowestInteger()), static_cast<double>(type.highestInteger()));
  };
  return clipped(std::ceil(exact - bound + zeroPoint)) != clipped(std::floor(exact + bound + zeroPoint));
}

struct Rescale {
  explicit Rescale(OpView& op)
      : input(op.operandType(0).element, op.attr<bool>("input_unsigned")),
        output(storedResult(op), op.attr<bool>("output_unsigned")),
        result(storedResult(op)),
        isWide(op.attr<bool>("scale32")),
        isPerChannel(op.attr<bool>("per_channel")),
        roundsTwice(upstream::hasFlag(op, "rounding_mode", "DOUBLE_ROUND")),
        isInexact(upstream::hasFlag(op, "rounding_mode", "INEXACT_ROUND")) {
    verify(!isWide || input.type.bits() <= 32, "scale32 cannot be used on ", input.type);
    verify(isWide || !roundsTwice, "DOUBLE_ROUND needs scale32");
    const bool hasUnsigned = input.type.is(kUnsigned) || output.type.is(kUnsigned);
    verify(!input.type.is(kUnsigned) || !output.type.is(kUnsigned), "the input and the output cannot both be unsigned");
    verify(!hasUnsigned || std::max(input.type.bits(), output.type.bits()) <= 16, "cannot rescale ", input.type, " to ",
           output.type, ": with an unsigned side, neither may have over 16 bits");
  }

  Tensor operator()(const Tensor& x, const Tensor& multiplier, const Tensor& shift, const Tensor& inputZeroPoint,
                    const Tensor& outputZeroPoint) const {
    require(!isPerChannel || x.rank() > 0, "a scalar has no channels");
    const int64_t channels = isPerChannel ? x.dim(-1) : 1;
    require(multiplier.size() == channels && shift.size() == channels, "needs ", counted(channels, "multiplier"),
            " and as many shifts, got ", multiplier, " and ", shift);
    const int64_t from = input.zeroPoint(inputZeroPoint, "input_zp");
    const int64_t to = output.zeroPoint(outputZeroPoint, "output_zp");
    const std::vector<Exact> multipliers = exactValues(multiplier);
    const std::vector<Exact> shifts = exactValues(shift);
    std::vector<Exact> values = exactValues(convert(x, input.type));
    std::vector<bool> isFree(values.size());
    for (size_t at = 0; at < values.size(); ++at) {
      const Exact value = values[at] - from;
      const Exact factor = multipliers[at % channels];
      const Exact amount = shifts[at % channels];
      const Exact moved = (isWide ? scale32(value, factor, amount, roundsTwice) : scale16(value, factor, amount)) + to;
      values[at] = fits(moved, dtype::i32) ? wrapped(saturated(moved, output.type), result) : kUnpredictable;
      isFree[at] = isInexact && hasRoom(value, factor, amount, static_cast<double>(to), output.type);
    }
    Tensor rescaled = fromExact(result, x.shape(), values);
    markWhere(rescaled, Mark::free, [&](int64_t at) { return isFree[at]; });
    return rescaled;
  }

  Side input;
  Side output;
  ElementType result;
  bool isWide;
  bool isPerChannel;
  bool roundsTwice;
  bool isInexact;
};

// MLIR's own op, to which it lowers `mul` too. So the limits that the specification sets on rescaling do not hold.
Kernel applyScale(OpView& op) {
  return [type = storedResult(op), roundsTwice = upstream::hasFlag(op, "rounding_mode", "DOUBLE_ROUND")](
             const Tensor& x, const Tensor& multiplier, const Tensor& shift) {
    math::requireSameShape(x, multiplier);
    math::requireSameShape(x, shift);
    const std::vector<Exact> multipliers = exactValues(multiplier);
    const std::vector<Exact> shifts = exactValues(shift);
    std::vector<Exact> values = exactValues(x);
    for (size_t at = 0; at < values.size(); ++at) {
      const bool isDefined = shifts[at] >= 0 && shifts[at] < 64 && fits(values[at] * multipliers[at], dtype::i64);
      values[at] = isDefined
                       ? wrapped(scaled(values[at], multipliers[at], static_cast<int>(shifts[at]), roundsTwice), type)
                       : kUnpredictable;
    }
    return fromExact(type, x.shape(), values);
  };
}

// The top 9 bits of an i16 pick an entry, and the other 7 lead to the next.
Exact interpolated(std::span<const Exact> entries, Exact value) {
  const auto index = static_cast<size_t>((value + 32768) >> 7);
  const Exact slope = entries[index + 1] - entries[index];
  return fits(slope, dtype::i16) ? entries[index] * 128 + slope * (value & 127) : kUnpredictable;
}

Kernel table(OpView& op) {
  const ElementType input = op.operandType(0).element.storageType();
  if (input != dtype::i8 && input != dtype::i16)
    unsupported("the specification does not define it for elements of type ", input);
  const bool isDirect = input == dtype::i8;
  return [input, isDirect, type = storedResult(op)](const Tensor& x, const Tensor& given) {
    verify(x.type().storageType() == input, "the operand ", x, " does not have its declared type");
    requireDefined(given.size() == (isDirect ? 256 : 513), "the table for ", x.type(), " must have ",
                   isDirect ? 256 : 513, " entries, got ", given);
    const std::vector<Exact> entries = exactValues(given);
    std::vector<Exact> values = exactValues(x);
    for (Exact& value : values)
      value = isDirect ? entries[static_cast<size_t>(value + 128)] : interpolated(entries, value);
    return fromExact(type, x.shape(), values);
  };
}

// A float may also be narrowed toward zero.
OpFacts castFacts(ir::Op op) {
  const ElementType from = op.operands().at(0).type().element;
  const ElementType to = op.results().at(0).type().element;
  if (!from.is(kReal) || to.is(kBoolean)) return {};
  if (!to.is(kReal)) return Fact::rounding;
  return to.precision() < from.precision() ? OpFacts(Accuracy::element) : OpFacts();
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaConversion(Registry& ops) {
  using namespace tosa;
  add(ops, "apply_scale", kSigned, applyScale, Flow::elementwise);
  add(ops, "cast", kElements, cast, Flow::elementwise | Fact::conversion | refinedBy(castFacts));
  add(ops, "rescale", kInteger, [](OpView& op) -> Kernel { return Rescale(op); }, elementwiseIn({0}));
  add(ops, "table", kInteger, table, elementwiseIn({0}));
}

}  // namespace assay
