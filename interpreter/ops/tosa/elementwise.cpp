// The elementwise ops, the comparisons and the activation functions.
#include "interpreter/ops/elementwise.h"

#include <bit>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/special.h"
#include "interpreter/math/transcendental.h"
#include "interpreter/ops/tosa/definition.h"
#include "interpreter/value/marks.h"

namespace assay::tosa {
namespace {

using math::Elementwise;

// Axes of length 1 are repeated, but none is added.
Shape broadcastShape(const Tensor& x, const Tensor& y) {
  require(x.rank() == y.rank(), "the ranks of ", x, " and ", y, " differ");
  return math::broadcastShape(x.shape(), y.shape());
}

Tensor apply(const Elementwise& function, const Tensor& x, const Tensor& y) {
  broadcastShape(x, y);
  return function(x, y);
}

template <class Function>
Tensor mapExact(const Tensor& x, Function function) {
  std::vector<Exact> values = exactValues(x);
  for (Exact& value : values) value = function(value);
  return fromExact(x.type(), x.shape(), values);
}

template <class Function>
Tensor mapExact(const Tensor& x, const Tensor& y, ElementType type, Function function) {
  math::verifySameType(x, y);
  const Shape shape = broadcastShape(x, y);
  std::vector<Exact> values = exactValues(math::broadcastTo(x, shape));
  for (size_t at = 0; const Exact other : exactValues(math::broadcastTo(y, shape))) {
    values[at] = function(values[at], other);
    ++at;
  }
  return fromExact(type, shape, values);
}

Binder binary(Elementwise function) {
  return always([function = std::move(function)](const Tensor& x, const Tensor& y) { return apply(function, x, y); });
}

// Evaluated in f64 and rounded.
Binder onFloats(double (*function)(double)) {
  return always(elementwiseKernel(Elementwise::unary([function](Real auto x) { return function(x); })));
}

template <class Operation>
Tensor sum(const Tensor& x, const Tensor& y) {
  if (x.type().is(kInteger)) return mapExact(x, y, x.type(), Operation());
  return apply(Elementwise::binary([]<Real T>(T a, T b) { return Operation()(a, b); }), x, y);
}

Kernel multiply(OpView& op) {
  return [type = storedResult(op)](const Tensor& x, const Tensor& y, const Tensor& shifts) {
    require(shifts.size() == 1, "the shift must have one element, got ", shifts);
    const auto shift = elementAt<int64_t>(shifts, 0);
    Tensor result = x.type().is(kReal) ? apply(Elementwise::binary([]<Real T>(T a, T b) { return a * b; }), x, y)
                                       : mapExact(x, y, type, [&](Exact a, Exact b) {
                                           if (shift <= 0 || shift > 63) return wrapped(a * b, type);
                                           return scaled(a, b, static_cast<int>(shift), false);
                                         });
    if (shift < 0 || shift > (x.type() == dtype::i32 ? 63 : 0)) addMark(result, Mark::poison);
    return result;
  };
}

Tensor divide(const Tensor& x, const Tensor& y) {
  return mapExact(x, y, x.type(), [&](Exact a, Exact b) {
    requireDefined(b != 0, "integer division by zero");
    requireDefined(fits(a / b, x.type()), "the lowest integer divided by -1 overflows");
    return a / b;
  });
}

Tensor power(const Tensor& x, const Tensor& y) {
  Tensor result = apply(Elementwise::binary([]<Real T>(T a, T b) { return std::pow(math::wide(a), b); }), x, y);
  const Tensor isDefined = Elementwise::binary(
      []<Real T>(T a, T b) { return std::isfinite(a) && std::isfinite(b) && (a > 0 || (a == 0 && b > 0)); })(x, y);
  markWhere(result, Mark::poison, [flags = isDefined.elements<bool>()](int64_t at) { return !flags[at]; });
  return result;
}

// `function` takes the bits of the value, the amount and the width.
template <class Function>
Kernel shifting(Function function) {
  return [function](const Tensor& x, const Tensor& y) {
    const ElementType type = x.type();
    return mapExact(x, y, type, [&](Exact value, Exact amount) {
      if (amount < 0 || amount >= type.bits()) return kUnpredictable;
      return wrapped(function(static_cast<uint64_t>(value), static_cast<int>(amount), type.bits()), type);
    });
  };
}

Kernel arithmeticShift(OpView& op) {
  return shifting([rounds = op.attr<bool>("round")](uint64_t word, int amount, int bits) {
    const int64_t value = math::signExtended(word, bits);
    return (value >> amount) + (rounds && amount > 0 ? value >> (amount - 1) & 1 : 0);
  });
}

template <bool Greatest>
Elementwise extremum(bool skipsNaN) {
  return Elementwise::binary([skipsNaN]<Ordered T>(T x, T y) {
    if (skipsNaN && (std::isnan(x) || std::isnan(y))) return std::isnan(x) ? y : x;
    return Greatest ? math::maximum(x, y) : math::minimum(x, y);
  });
}

template <bool Greatest>
Kernel extremumOp(OpView& op) {
  return binary(extremum<Greatest>(ignoresNaN(op)))(op);
}

Kernel clamp(OpView& op) {
  const Tensor low = convert(op.attr<Tensor>("min_val"), storedResult(op));
  const Tensor high = convert(op.attr<Tensor>("max_val"), storedResult(op));
  verify(elementAt<double>(low, 0) <= elementAt<double>(high, 0), "min_val must be a number of at most max_val");
  const bool skipsNaN = ignoresNaN(op);
  return [low, high, raise = extremum<true>(skipsNaN), lower = extremum<false>(skipsNaN)](const Tensor& x) {
    return lower(raise(x, low), high);
  };
}

Tensor magnitude(const Tensor& x) {
  if (x.type().is(kInteger)) return mapExact(x, [](Exact value) { return value < 0 ? -value : value; });
  return Elementwise::unary([](Real auto value) { return std::abs(value); })(x);
}

// Integers below 32 bits are negated in 32, and saturate.
Tensor negate(const Tensor& x, const Tensor& inputZeroPoint, const Tensor& outputZeroPoint) {
  const int64_t offset = zeroPointOf(x, inputZeroPoint, "input1_zp") + zeroPointOf(x, outputZeroPoint, "output_zp");
  if (x.type().is(kReal)) return Elementwise::unary([](Real auto value) { return -value; })(x);
  return mapExact(x, [&](Exact value) { return x.type().bits() < 32 ? saturated(offset - value, x.type()) : -value; });
}

Tensor leadingZeros(const Tensor& x) {
  const int bits = x.type().bits();
  return mapExact(
      x, [&](Exact value) { return bits - std::bit_width(math::zeroExtended(static_cast<uint64_t>(value), bits)); });
}

Tensor select(const Tensor& condition, const Tensor& onTrue, const Tensor& onFalse) {
  const Shape shape = math::broadcastShape(broadcastShape(condition, onTrue), broadcastShape(onTrue, onFalse));
  return math::select(math::broadcastTo(condition, shape), math::broadcastTo(onTrue, shape),
                      math::broadcastTo(onFalse, shape));
}

template <class Operation>
Binder bitwise() {
  return binary(Elementwise::binary([]<std::integral T>(T x, T y) { return static_cast<T>(Operation()(x, y)); }));
}

template <class Relation>
Binder comparing() {
  return binary(Elementwise::binary([]<class T>(T x, T y)
                                      requires std::is_arithmetic_v<T>
                                    { return Relation()(x, y); }));
}

void addIntegerOps(Registry& ops) {
  const Binder invert = always(elementwiseKernel(
      Elementwise::unary(math::Overloaded{[](Boolean auto x) { return !x; }, [](Integer auto x) { return ~x; }})));
  add(ops, "arithmetic_right_shift", kInteger, arithmeticShift);
  add(ops, "bitwise_and", kBits, bitwise<std::bit_and<>>());
  add(ops, "bitwise_not", kBits, invert);
  add(ops, "bitwise_or", kBits, bitwise<std::bit_or<>>());
  add(ops, "bitwise_xor", kBits, bitwise<std::bit_xor<>>());
  add(ops, "clz", kInteger, always(leadingZeros));
  add(ops, "intdiv", kInteger, always(divide), dividesBy({1}));
  add(ops, "logical_and", kBoolean, bitwise<std::bit_and<>>());
  add(ops, "logical_left_shift", kInteger,
      always(shifting([](uint64_t word, int amount, int /*bits*/) { return word << amount; })));
  add(ops, "logical_not", kBoolean, invert);
  add(ops, "logical_or", kBoolean, bitwise<std::bit_or<>>());
  add(ops, "logical_right_shift", kInteger,
      always(shifting([](uint64_t word, int amount, int bits) { return math::zeroExtended(word, bits) >> amount; })));
  add(ops, "logical_xor", kBoolean, bitwise<std::bit_xor<>>());
}

void addFloatOps(Registry& ops) {
  add(ops, "ceil", kReal, onFloats([](double x) { return std::ceil(x); }), Fact::rounding);
  add(ops, "floor", kReal, onFloats([](double x) { return std::floor(x); }), Fact::rounding);
  const Registry::Shared approximate(ops, Accuracy::element);
  add(ops, "cos", kReal, onFloats([](double x) { return std::cos(x); }), Accuracy::one);
  add(ops, "erf", kReal, always(elementwiseKernel(math::realFunctions().erf)));
  add(ops, "exp", kReal, always(elementwiseKernel(math::realFunctions().exp)));
  add(ops, "log", kReal, always(elementwiseKernel(math::realFunctions().log)), needsNonNegative({0}));
  add(ops, "pow", kReal, always(power), needsNonNegative({0}));
  add(ops, "reciprocal", kReal, onFloats([](double x) { return 1 / x; }), dividesBy({0}));
  add(ops, "rsqrt", kReal, onFloats([](double x) { return 1 / std::sqrt(x); }), needsNonNegative({0}));
  add(ops, "sigmoid", kReal, always(elementwiseKernel(math::realFunctions().logistic)));
  add(ops, "sin", kReal, onFloats([](double x) { return std::sin(x); }), Accuracy::one);
  add(ops, "tanh", kReal, always(elementwiseKernel(math::realFunctions().tanh)));
}

}  // namespace
}  // namespace assay::tosa

namespace assay {

void addTosaElementwise(Registry& ops) {
  using namespace tosa;
  const Registry::Shared all(ops, Flow::elementwise);
  addIntegerOps(ops);
  addFloatOps(ops);
  add(ops, "abs", kNumbers, always(magnitude), bendsAt({0}));
  add(ops, "add", kNumbers, always(sum<std::plus<>>), Fact::sum);
  add(ops, "clamp", kNumbers, tosa::clamp, Fact::extremum);
  add(ops, "equal", kElements, comparing<std::equal_to<>>(), Fact::comparison);
  add(ops, "greater", kNumbers, comparing<std::greater<>>(), Fact::comparison);
  add(ops, "greater_equal", kNumbers, comparing<std::greater_equal<>>(), Fact::comparison);
  add(ops, "maximum", kNumbers, extremumOp<true>, Fact::extremum);
  add(ops, "minimum", kNumbers, extremumOp<false>, Fact::extremum);
  add(ops, "mul", kNumbers, multiply, elementwiseIn({0, 1}));
  add(ops, "negate", kNumbers, always(negate), elementwiseIn({0}));
  add(ops, "select", kBoolean, always(tosa::select), Flow::select);
  add(ops, "sub", kNumbers, always(sum<std::minus<>>), Fact::sum);
}

}  // namespace assay
