// The `arith` and `math` ops on floats, by IEEE 754: denormals are kept.
#include <algorithm>
#include <bit>
#include <cmath>

#include "interpreter/math/copy.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/transcendental.h"
#include "interpreter/ops/upstream/fast_math.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/choice.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using math::Elementwise;
using upstream::checked;
using upstream::kSignless;
using upstream::readAs;
using upstream::resultElement;

// `definition` is a kernel or an elementwise function.
template <class Definition>
void addFloat(Registry& ops, std::string name, const Definition& definition, const OpFacts& facts = {}) {
  ops.add(std::move(name), [definition](OpView& op) { return checked(op, definition); }, {.types = kReal}, facts);
}

// Evaluated in f64. For roots, rounding that to a narrower float is the same as rounding once.
Elementwise unary(double (*function)(double)) {
  return Elementwise::unary([function]<Real T>(T x) { return function(x); });
}

Elementwise binary(double (*function)(double, double)) {
  return Elementwise::binary([function]<Real T>(T x, T y) { return function(x, y); });
}

// For + - * and /, rounding an f32 to a narrower float is the same as rounding once.
template <class Operation>
Elementwise arithmetic() {
  return Elementwise::binary([]<Real T>(T x, T y) { return Operation()(x, y); });
}

// Of two zeros, maxnumf and minnumf may give either.
Kernel eitherZero(double (*function)(double, double)) {
  return [extremum = binary(function)](Context& context, const Tensor& x, const Tensor& y) {
    Tensor result = extremum(x, y);
    const std::vector<double> first = toVector<double>(x);
    const std::vector<double> second = toVector<double>(y);
    const auto isTie = [&](int64_t at) {
      return first[at] == second[at] && std::signbit(first[at]) != std::signbit(second[at]);
    };
    const uint64_t choice = context.options().choice;
    if (choice == 0) markWhere(result, Mark::free, isTie);
    for (int64_t at = 0; choice != 0 && at < result.size(); ++at) {
      if (isTie(at)) math::copyRun(decidesOtherwise(choice, at) ? y : x, at, result, at, 1);
    }
    return result;
  };
}

Elementwise test(bool (*function)(double)) {
  return Elementwise::unary([function](Real auto x) { return function(x); });
}

Tensor isNormal(const Tensor& x) {
  const double least = x.type().smallestNormal();
  return Elementwise::unary([least](Real auto value) { return std::isfinite(value) && std::abs(value) >= least; })(x);
}

// For each predicate in MLIR's order, from `false` to `true`, the outcomes that satisfy it.
Kernel compare(OpView& op) {
  static constexpr std::array<std::string_view, 16> kOutcomes{"",   "=",  ">",   ">=", "<",   "<=",  "<>", "<=>",
                                                              "?=", "?>", "?>=", "?<", "?<=", "?<>", "?",  "?<=>"};
  const auto predicate = op.attr<int64_t>("predicate");
  verify(predicate >= 0 && predicate < std::ssize(kOutcomes), "there is no predicate ", predicate);
  const auto has = [&](char outcome) { return kOutcomes[predicate].find(outcome) != std::string_view::npos; };
  const auto holds = [less = has('<'), equal = has('='), greater = has('>'), unordered = has('?')]<Real T>(T x, T y) {
    return x < y ? less : x == y ? equal : x > y ? greater : unordered;
  };
  return checked(op, Elementwise::binary(holds));
}

// In the order of arith's enum.
enum class Rounding : uint8_t { nearestEven, downward, upward, towardZero, nearestAway };

Rounding roundingOf(OpView& op) { return static_cast<Rounding>(op.attr("roundingmode", 0)); }

// Rounds to a multiple of the type's spacing, after which converting is exact or overflows.
Tensor rounded(const Tensor& x, ElementType type, Rounding rounding) {
  if (rounding == Rounding::nearestEven) return convert(x, type);
  const double largest = type.largestFinite();
  const double least = type.smallestNormal();
  const int fractionBits = type.precision() - 1;
  std::vector<double> values = toVector<double>(x);
  for (double& value : values) {
    if (!std::isfinite(value)) continue;
    const double spacing = std::ldexp(1, std::ilogb(std::max(std::abs(value), least)) - fractionBits);
    const bool shrinks =
        rounding == Rounding::towardZero || rounding == (value < 0 ? Rounding::upward : Rounding::downward);
    const double steps = std::abs(value) / spacing;
    const double whole = rounding == Rounding::nearestAway ? std::round(steps)
                         : shrinks                         ? std::floor(steps)
                                                           : std::ceil(steps);
    // A type without a zero has nothing below its least number.
    const double magnitude = std::max(whole, fractionBits == 0 && steps > 0 ? 1.0 : 0.0) * spacing;
    value = std::copysign(shrinks ? std::min(magnitude, largest) : magnitude, value);
  }
  return fromVector(type, x.shape(), values);
}

Kernel resize(OpView& op) {
  return checked(op, [type = resultElement(op, kReal), rounding = roundingOf(op)](const Tensor& x) {
    return rounded(x, type, rounding);
  });
}

// The scale becomes a power of two, by which extending multiplies and truncating divides.
template <bool Extends>
Kernel resizeScaled(OpView& op) {
  const auto scaled = Elementwise::binary([](Real auto x, Real auto scale) { return Extends ? x * scale : x / scale; });
  return checked(op, [scaled, type = resultElement(op, kReal), rounding = roundingOf(op),
                      powers = *ElementType::named("f8E8M0FNU")](const Tensor& x, const Tensor& scale) {
    const ElementType wider = Extends ? type : x.type();
    return rounded(scaled(convert(x, wider), convert(convert(scale, powers), wider)), type, rounding);
  });
}

template <bool IsSigned>
Kernel fromInteger(OpView& op) {
  return [type = resultElement(op, kReal)](const Tensor& x) { return convert(readAs(x, IsSigned), type); };
}

// Toward zero. What the integer type cannot hold is poison.
template <bool IsSigned>
Kernel toInteger(OpView& op) {
  const ElementType type = resultElement(op, kSignless);
  return [type, holder = ElementType::integer(std::max(type.bits(), 64), IsSigned)](const Tensor& x) {
    const double end = std::ldexp(1, type.bits() - (IsSigned ? 1 : 0));
    const auto fits = [&](double value) {
      return std::isfinite(value) && std::trunc(value) >= (IsSigned ? -end : 0) && value < end;
    };
    Tensor result = convert(convert(x, holder), type);
    markWhere(result, Mark::poison, [&, values = toVector<double>(x)](int64_t at) { return !fits(values[at]); });
    return result;
  };
}

Kernel bitcast(OpView& op) {
  const ElementType type = resultElement(op, kBoolean | kInteger | kReal);
  verify(type.bits() == op.operandType(0).element.bits(), "the element types must have the same width");
  const ElementType bits = ElementType::integer(type.bits(), false);
  // A signed integer sits extended in its bytes, where a float does not.
  return [type, bits](const Tensor& x) {
    const Tensor raw = x.type().is(kReal) ? x.retyped(bits) : convert(x, bits);
    return type.is(kReal) ? raw.retyped(type) : convert(raw, type);
  };
}

// A large exponent is even once it is a float, so the sign comes from the integer.
Tensor integerPower(const Tensor& base, const Tensor& exponent) {
  verify(exponent.type().is(kSignless), "expected an integer exponent, got ", exponent);
  std::vector<double> values = toVector<double>(base);
  for (size_t i = 0; const int64_t power : integers(readAs(exponent, true))) {
    const double magnitude = std::pow(std::abs(values[i]), static_cast<double>(power));
    values[i] = power % 2 == 0 ? magnitude : std::copysign(magnitude, values[i]);
    ++i;
  }
  return fromVector(base.type(), base.shape(), values);
}

// For floats below 32 bits, whose product is exact in f64. Rounding the sum to odd keeps it off a false tie.
double narrowFma(double x, double y, double z) {
  const double product = x * y;
  const double sum = product + z;
  const double added = sum - product;
  const double lost = (product - (sum - added)) + (z - added);
  const bool stays = !std::isfinite(sum) || lost == 0 || std::bit_cast<uint64_t>(sum) % 2 == 1;
  return stays ? sum : std::nextafter(sum, lost * INFINITY);
}

// In the element type's own width, where only the sign bit changes.
Elementwise negation() {
  return Elementwise::unary([](Real auto x) { return -x; });
}
Elementwise magnitude() {
  return Elementwise::unary([](Real auto x) { return std::abs(x); });
}
Elementwise copySign() {
  return Elementwise::binary([]<Real T>(T x, T y) { return std::copysign(x, y); });
}

Tensors sineAndCosine(const Tensor& x) {
  return {Elementwise::unary([](Real auto angle) { return std::sin(math::wide(angle)); })(x),
          Elementwise::unary([](Real auto angle) { return std::cos(math::wide(angle)); })(x)};
}

void addArith(Registry& ops) {
  addFloat(ops, "arith.addf", arithmetic<std::plus<>>(), Fact::sum);
  ops.add("arith.bitcast", bitcast, {.types = kSignless | kReal}, Fact::readsBits);
  ops.add("arith.cmpf", compare, {.types = kReal}, Fact::comparison);
  addFloat(ops, "arith.divf", arithmetic<std::divides<>>(), Accuracy::element | dividesBy({1}));
  ops.add("arith.extf", resize, {.types = kReal}, Fact::conversion);
  ops.add("arith.fptosi", toInteger<true>, {.types = kReal}, Fact::conversion);
  ops.add("arith.fptoui", toInteger<false>, {.types = kReal}, Fact::conversion);
  addFloat(ops, "arith.maximumf", Elementwise::binary([]<Real T>(T x, T y) { return math::maximum(x, y); }),
           Fact::extremum);
  addFloat(ops, "arith.maxnumf", eitherZero([](double x, double y) { return std::fmax(x, y); }), Fact::extremum);
  addFloat(ops, "arith.minimumf", Elementwise::binary([]<Real T>(T x, T y) { return math::minimum(x, y); }),
           Fact::extremum);
  addFloat(ops, "arith.minnumf", eitherZero([](double x, double y) { return std::fmin(x, y); }), Fact::extremum);
  addFloat(ops, "arith.mulf", arithmetic<std::multiplies<>>());
  addFloat(ops, "arith.negf", negation(), Fact::setsSign);
  addFloat(ops, "arith.remf", binary([](double x, double y) { return std::fmod(x, y); }), dividesBy({1}));
  ops.add("arith.scaling_extf", resizeScaled<true>, {.types = kReal});
  ops.add("arith.scaling_truncf", resizeScaled<false>, {.types = kReal});
  ops.add("arith.sitofp", fromInteger<true>, {.types = kSignless}, Fact::conversion);
  addFloat(ops, "arith.subf", arithmetic<std::minus<>>(), Fact::sum);
  ops.add("arith.truncf", resize, {.types = kReal}, Fact::conversion);
  ops.add("arith.uitofp", fromInteger<false>, {.types = kSignless}, Fact::conversion);
  ops.add("tensor.bitcast", bitcast, {.types = kBoolean | kInteger | kReal}, Fact::readsBits);
}

void addMath(Registry& ops) {
  const auto clamp = []<Real T>(T x, T low, T high) { return math::maximum(math::minimum(x, high), low); };
  const auto fused = []<Real T>(T x, T y, T z, math::Width width) -> double {
    return width.bits < 32 ? narrowFma(x, y, z) : std::fma(x, y, z);
  };
  addFloat(ops, "math.absf", magnitude(), bendsAt({0}) | Fact::setsSign);
  addFloat(ops, "math.acos", unary([](double x) { return std::acos(x); }), Accuracy::element);
  addFloat(ops, "math.acosh", unary([](double x) { return std::acosh(x); }), Accuracy::element);
  addFloat(ops, "math.asin", unary([](double x) { return std::asin(x); }), Accuracy::element);
  addFloat(ops, "math.asinh", unary([](double x) { return std::asinh(x); }), Accuracy::element);
  addFloat(ops, "math.atan", unary([](double x) { return std::atan(x); }), Accuracy::element);
  addFloat(ops, "math.atan2", binary([](double y, double x) { return std::atan2(y, x); }), Accuracy::element);
  addFloat(ops, "math.atanh", unary([](double x) { return std::atanh(x); }), Accuracy::element);
  addFloat(ops, "math.cbrt", unary([](double x) { return std::cbrt(x); }), Accuracy::element);
  addFloat(ops, "math.ceil", unary([](double x) { return std::ceil(x); }), Fact::rounding);
  addFloat(ops, "math.clampf", Elementwise::ternary(clamp), Fact::extremum);
  addFloat(ops, "math.copysign", copySign(), Fact::setsSign);
  addFloat(ops, "math.cos", unary([](double x) { return std::cos(x); }), Accuracy::element);
  addFloat(ops, "math.cosh", unary([](double x) { return std::cosh(x); }), Accuracy::element);
  addFloat(ops, "math.erf", math::realFunctions().erf, Accuracy::element);
  addFloat(ops, "math.erfc", math::realFunctions().erfc, Accuracy::element);
  addFloat(ops, "math.exp", math::realFunctions().exp, Accuracy::element);
  addFloat(ops, "math.exp2", unary([](double x) { return std::exp2(x); }), Accuracy::element);
  addFloat(ops, "math.expm1", unary([](double x) { return std::expm1(x); }), Accuracy::element);
  addFloat(ops, "math.floor", unary([](double x) { return std::floor(x); }), Fact::rounding);
  addFloat(ops, "math.fma", Elementwise::ternary(fused));
  addFloat(ops, "math.fpowi", integerPower, Accuracy::element);
  addFloat(ops, "math.isfinite", test([](double x) { return std::isfinite(x); }));
  addFloat(ops, "math.isinf", test([](double x) { return std::isinf(x); }));
  addFloat(ops, "math.isnan", test([](double x) { return std::isnan(x); }));
  addFloat(ops, "math.isnormal", isNormal, Fact::readsBits);
  addFloat(ops, "math.log", math::realFunctions().log, Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.log10", unary([](double x) { return std::log10(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.log1p", unary([](double x) { return std::log1p(x); }), Accuracy::element);
  addFloat(ops, "math.log2", unary([](double x) { return std::log2(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.powf", Elementwise::binary([]<Real T>(T x, T y) { return math::realPower(x, y); }),
           Accuracy::element);
  addFloat(ops, "math.round", unary([](double x) { return std::round(x); }), Fact::rounding);
  addFloat(ops, "math.roundeven", unary([](double x) { return std::nearbyint(x); }), Fact::rounding);
  addFloat(ops, "math.rsqrt", unary([](double x) { return 1 / std::sqrt(x); }),
           Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.sin", unary([](double x) { return std::sin(x); }), Accuracy::element);
  addFloat(ops, "math.sincos", sineAndCosine, Accuracy::element);
  addFloat(ops, "math.sinh", unary([](double x) { return std::sinh(x); }), Accuracy::element);
  addFloat(ops, "math.sqrt", unary([](double x) { return std::sqrt(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.tan", unary([](double x) { return std::tan(x); }), Accuracy::element);
  addFloat(ops, "math.tanh", math::realFunctions().tanh, Accuracy::element);
  addFloat(ops, "math.trunc", unary([](double x) { return std::trunc(x); }), Fact::rounding);
}

}  // namespace

void addUpstreamFloats(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  addArith(ops);
  addMath(ops);
}

}  // namespace assay
