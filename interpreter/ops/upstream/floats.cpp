// The `arith` and `math` ops on floats, by IEEE 754: denormals are kept.
#include <algorithm>
#include <bit>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/scalar.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/choice.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using math::Elementwise;
using upstream::kSignless;
using upstream::Outcome;
using upstream::resultElement;
using upstream::Word;

// The `fastmath` flags that promise something of the values. The others only allow a less exact result.
struct FastMath {
  explicit FastMath(OpView& op)
      : noNaN(upstream::hasFlag(op, "fastmath", "fast") || upstream::hasFlag(op, "fastmath", "nnan")),
        noInfinity(upstream::hasFlag(op, "fastmath", "fast") || upstream::hasFlag(op, "fastmath", "ninf")) {}

  void markBreaches(const Tensor& x, MarkBuffer& marks) const {
    if (!x.type().is(kReal)) return;
    for (int64_t at = 0; const double value : toVector<double>(x)) {
      if ((noNaN && std::isnan(value)) || (noInfinity && std::isinf(value))) marks.set(at, Mark::poison);
      ++at;
    }
  }

  bool noNaN;
  bool noInfinity;
};

// The floats below 8 bits have no infinity and no NaN, and nothing says what stands for them.
void markBeyondFiniteType(const Kernel& kernel, const Call& call, MarkBuffer& marks) {
  Tensors values;
  for (size_t i = 0; i < call.operands.size(); ++i)
    values.push_back(call.operand(i).type().is(kReal) ? convert(call.operand(i), dtype::f64) : call.operand(i));
  std::ranges::move(kernel.run(call.context, values, call.results.size()), std::back_inserter(values));
  for (const Tensor& x : values) {
    for (int64_t at = 0; at < x.size(); ++at) {
      if (!std::isfinite(elementAt<double>(x, at))) marks.set(at, Mark::poison);
    }
  }
}

// The operands must have one shape. Where an operand or a result breaks a promise, the results are poison.
Kernel checked(OpView& op, const Kernel& kernel) {
  const bool mayLeaveType = op.resultType().element.is(kReal) && op.resultType().element.bits() < 8;
  return Kernel::raw(kernel.arity(), [kernel, mayLeaveType, flags = FastMath(op)](const Call& call) {
    for (size_t i = 1; i < call.operands.size(); ++i) math::requireSameShape(call.operand(0), call.operand(i));
    if (!flags.noNaN && !flags.noInfinity && !mayLeaveType) return kernel.invoke(call);
    MarkBuffer marks(call.operand(0).size());
    for (size_t i = 0; i < call.operands.size(); ++i) flags.markBreaches(call.operand(i), marks);
    if (mayLeaveType) markBeyondFiniteType(kernel, call, marks);
    kernel.invoke(call);
    for (const Tensor& result : call.results) flags.markBreaches(result, marks);
    for (Tensor& result : call.results)
      markWhere(result, Mark::poison, [&](int64_t at) { return marks.at(at) == Mark::poison; });
  });
}

void addFloat(Registry& ops, std::string name, const Kernel& kernel, const OpFacts& facts = {}) {
  ops.add(std::move(name), [kernel](OpView& op) { return checked(op, kernel); }, {.types = kReal}, facts);
}

// Evaluated in f64. For + - * / and roots, rounding that to a narrower float is the same as rounding once.
Kernel unary(double (*function)(double)) {
  return elementwiseKernel(Elementwise::unary([function](Real auto x) { return function(x); }));
}

Kernel binary(double (*function)(double, double)) {
  return elementwiseKernel(Elementwise::binary([function](Real auto x, Real auto y) { return function(x, y); }));
}

// Of two zeros, maxnumf and minnumf may give either.
Kernel eitherZero(double (*function)(double, double)) {
  return [kernel = binary(function)](Context& context, const Tensor& x, const Tensor& y) {
    Tensor result = kernel.run(context, {x, y}, 1)[0];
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

Kernel test(bool (*function)(double)) {
  return elementwiseKernel(Elementwise::unary([function](Real auto x) { return function(x); }));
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
  const auto holds = [outcomes = kOutcomes[predicate]](Real auto x, Real auto y) {
    const char ordered = x < y ? '<' : x > y ? '>' : '=';
    return outcomes.find(std::isunordered(x, y) ? '?' : ordered) != std::string_view::npos;
  };
  return checked(op, elementwiseKernel(Elementwise::binary(holds)));
}

void expectNearestEven(OpView& op) {
  if (op.attr("roundingmode", 0) != 0) unsupported("a rounding mode other than to_nearest_even");
}

Kernel resize(OpView& op) {
  expectNearestEven(op);
  return checked(op, [type = resultElement(op, kReal)](const Tensor& x) { return convert(x, type); });
}

// The scale is a power of two, by which extending multiplies and truncating divides.
template <bool Extends>
Kernel resizeScaled(OpView& op) {
  expectNearestEven(op);
  if (op.operandType(1).element.name() != "f8E8M0FNU") unsupported("a scale of another type than f8E8M0FNU");
  const auto scaled = Elementwise::binary([](Real auto x, Real auto scale) { return Extends ? x * scale : x / scale; });
  return checked(op, [scaled, type = resultElement(op, kReal)](const Tensor& x, const Tensor& scale) {
    const ElementType wider = Extends ? type : x.type();
    return convert(scaled(convert(x, wider), convert(scale, wider)), type);
  });
}

// The integers that a tensor's words stand for, in i64 or ui64.
Tensor readWords(const Tensor& x, bool isSigned) {
  return upstream::mapWords(x, isSigned ? dtype::i64 : dtype::u64,
                            [&](Word word) { return Outcome{isSigned ? word.asSigned : word.asUnsigned}; });
}

template <bool IsSigned>
Kernel fromInteger(OpView& op) {
  return [type = resultElement(op, kReal)](const Tensor& x) { return convert(readWords(x, IsSigned), type); };
}

// Toward zero. What the integer type cannot hold is poison.
template <bool IsSigned>
Kernel toInteger(OpView& op) {
  return [type = resultElement(op, kSignless)](const Tensor& x) {
    const double end = std::ldexp(1, type.bits() - (IsSigned ? 1 : 0));
    const auto fits = [&](double value) { return std::trunc(value) >= (IsSigned ? -end : 0) && value < end; };
    Tensor result = upstream::mapWords(convert(x, IsSigned ? dtype::i64 : dtype::u64), type,
                                       [](Word word) { return Outcome{word.asSigned}; });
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
  for (size_t i = 0; const int64_t power : integers(readWords(exponent, true))) {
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
Kernel negation() {
  return elementwiseKernel(Elementwise::unary([](Real auto x) { return -x; }));
}
Kernel magnitude() {
  return elementwiseKernel(Elementwise::unary([](Real auto x) { return std::abs(x); }));
}
Kernel copySign() {
  return elementwiseKernel(Elementwise::binary([]<Real T>(T x, T y) { return std::copysign(x, y); }));
}

Tensors sineAndCosine(const Tensor& x) {
  return {Elementwise::unary([](Real auto angle) { return std::sin(math::wide(angle)); })(x),
          Elementwise::unary([](Real auto angle) { return std::cos(math::wide(angle)); })(x)};
}

void addArith(Registry& ops) {
  addFloat(ops, "arith.addf", binary([](double x, double y) { return x + y; }), Fact::sum);
  ops.add("arith.bitcast", bitcast, {.types = kSignless | kReal}, Fact::readsBits);
  ops.add("arith.cmpf", compare, {.types = kReal}, Fact::comparison);
  addFloat(ops, "arith.divf", binary([](double x, double y) { return x / y; }), Accuracy::element | dividesBy({1}));
  ops.add("arith.extf", resize, {.types = kReal}, Fact::conversion);
  ops.add("arith.fptosi", toInteger<true>, {.types = kReal}, Fact::conversion);
  ops.add("arith.fptoui", toInteger<false>, {.types = kReal}, Fact::conversion);
  addFloat(ops, "arith.maximumf", binary(math::maximum), Fact::extremum);
  addFloat(ops, "arith.maxnumf", eitherZero([](double x, double y) { return std::fmax(x, y); }), Fact::extremum);
  addFloat(ops, "arith.minimumf", binary(math::minimum), Fact::extremum);
  addFloat(ops, "arith.minnumf", eitherZero([](double x, double y) { return std::fmin(x, y); }), Fact::extremum);
  addFloat(ops, "arith.mulf", binary([](double x, double y) { return x * y; }));
  addFloat(ops, "arith.negf", negation());
  addFloat(ops, "arith.remf", binary([](double x, double y) { return std::fmod(x, y); }), dividesBy({1}));
  ops.add("arith.scaling_extf", resizeScaled<true>, {.types = kReal});
  ops.add("arith.scaling_truncf", resizeScaled<false>, {.types = kReal});
  ops.add("arith.sitofp", fromInteger<true>, {.types = kSignless}, Fact::conversion);
  addFloat(ops, "arith.subf", binary([](double x, double y) { return x - y; }), Fact::sum);
  ops.add("arith.truncf", resize, {.types = kReal}, Fact::conversion);
  ops.add("arith.uitofp", fromInteger<false>, {.types = kSignless}, Fact::conversion);
  ops.add("tensor.bitcast", bitcast, {.types = kBoolean | kInteger | kReal}, Fact::readsBits);
}

void addMath(Registry& ops) {
  const auto clamp = []<Real T>(T x, T low, T high) { return math::maximum(math::minimum(x, high), low); };
  const auto fused = []<Real T>(T x, T y, T z, math::Width width) -> double {
    return width.bits < 32 ? narrowFma(x, y, z) : std::fma(x, y, z);
  };
  addFloat(ops, "math.absf", magnitude(), bendsAt({0}));
  addFloat(ops, "math.acos", unary([](double x) { return std::acos(x); }), Accuracy::element);
  addFloat(ops, "math.acosh", unary([](double x) { return std::acosh(x); }), Accuracy::element);
  addFloat(ops, "math.asin", unary([](double x) { return std::asin(x); }), Accuracy::element);
  addFloat(ops, "math.asinh", unary([](double x) { return std::asinh(x); }), Accuracy::element);
  addFloat(ops, "math.atan", unary([](double x) { return std::atan(x); }), Accuracy::element);
  addFloat(ops, "math.atan2", binary([](double y, double x) { return std::atan2(y, x); }), Accuracy::element);
  addFloat(ops, "math.atanh", unary([](double x) { return std::atanh(x); }), Accuracy::element);
  addFloat(ops, "math.cbrt", unary([](double x) { return std::cbrt(x); }), Accuracy::element);
  addFloat(ops, "math.ceil", unary([](double x) { return std::ceil(x); }), Fact::rounding);
  addFloat(ops, "math.clampf", elementwiseKernel(Elementwise::ternary(clamp)), Fact::extremum);
  addFloat(ops, "math.copysign", copySign());
  addFloat(ops, "math.cos", unary([](double x) { return std::cos(x); }), Accuracy::element);
  addFloat(ops, "math.cosh", unary([](double x) { return std::cosh(x); }), Accuracy::element);
  addFloat(ops, "math.erf", unary([](double x) { return std::erf(x); }), Accuracy::element);
  addFloat(ops, "math.erfc", unary([](double x) { return std::erfc(x); }), Accuracy::element);
  addFloat(ops, "math.exp", unary([](double x) { return std::exp(x); }), Accuracy::element);
  addFloat(ops, "math.exp2", unary([](double x) { return std::exp2(x); }), Accuracy::element);
  addFloat(ops, "math.expm1", unary([](double x) { return std::expm1(x); }), Accuracy::element);
  addFloat(ops, "math.floor", unary([](double x) { return std::floor(x); }), Fact::rounding);
  addFloat(ops, "math.fma", elementwiseKernel(Elementwise::ternary(fused)));
  addFloat(ops, "math.fpowi", integerPower, Accuracy::element);
  addFloat(ops, "math.isfinite", test([](double x) { return std::isfinite(x); }));
  addFloat(ops, "math.isinf", test([](double x) { return std::isinf(x); }));
  addFloat(ops, "math.isnan", test([](double x) { return std::isnan(x); }));
  addFloat(ops, "math.isnormal", isNormal, Fact::readsBits);
  addFloat(ops, "math.log", unary([](double x) { return std::log(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.log10", unary([](double x) { return std::log10(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.log1p", unary([](double x) { return std::log1p(x); }), Accuracy::element);
  addFloat(ops, "math.log2", unary([](double x) { return std::log2(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.powf", binary([](double x, double y) { return std::pow(x, y); }), Accuracy::element);
  addFloat(ops, "math.round", unary([](double x) { return std::round(x); }), Fact::rounding);
  addFloat(ops, "math.roundeven", unary([](double x) { return std::nearbyint(x); }), Fact::rounding);
  addFloat(ops, "math.rsqrt", unary([](double x) { return 1 / std::sqrt(x); }),
           Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.sin", unary([](double x) { return std::sin(x); }), Accuracy::element);
  addFloat(ops, "math.sincos", sineAndCosine, Accuracy::element);
  addFloat(ops, "math.sinh", unary([](double x) { return std::sinh(x); }), Accuracy::element);
  addFloat(ops, "math.sqrt", unary([](double x) { return std::sqrt(x); }), Accuracy::element | needsNonNegative({0}));
  addFloat(ops, "math.tan", unary([](double x) { return std::tan(x); }), Accuracy::element);
  addFloat(ops, "math.tanh", unary([](double x) { return std::tanh(x); }), Accuracy::element);
  addFloat(ops, "math.trunc", unary([](double x) { return std::trunc(x); }), Fact::rounding);
}

}  // namespace

void addUpstreamFloats(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  addArith(ops);
  addMath(ops);
}

}  // namespace assay
