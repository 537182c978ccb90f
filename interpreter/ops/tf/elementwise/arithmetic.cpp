// Sums, products, quotients, signs and rounding, element by element.
#include "interpreter/math/axes.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/special.h"
#include "interpreter/math/transcendental.h"
#include "interpreter/ops/tf/containers/variant_arithmetic.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

using math::Elementwise;
using math::Overloaded;
using math::wide;
using tf::binary;
using tf::unary;

template <class T>
T nonzero(T divisor) {
  if constexpr (Integer<T>) require(divisor != 0, "integer division by zero");
  return divisor;
}

template <Numeric T>
auto quotient(T x, T y) {
  if constexpr (Integer<T>) {
    return math::truncatedQuotient(x, nonzero(y));
  } else if constexpr (Complex<T>) {
    return wide(x) / wide(y);
  } else {
    return x / y;
  }
}

// Of complex numbers, TensorFlow also gives zero where x * conj(y) underflows.
template <Inexact T>
T quotientOrZero(T x, T y) {
  if constexpr (Complex<T>) {
    if (tf::flushed<T>(x * std::conj(y)) == T()) return T();
  }
  return y == T() ? T() : T(quotient(x, y));
}

// C's fmod works on bits, and so sees denormals, but the step to the sign of the divisor does not.
template <Ordered T>
T flooredModulus(T x, T y) {
  if constexpr (Integer<T>) {
    return math::floorRemainder(x, nonzero(y));
  } else {
    const T rest = std::fmod(x, y);
    const bool crosses = tf::flushed<T>(rest) != 0 && (tf::flushed<T>(y) < 0) != (rest < 0);
    return crosses ? tf::flushed<T>(rest + y) : rest;
  }
}

template <Numeric T>
auto power(T x, T y) {
  if constexpr (Integer<T>) {
    require(y >= 0, "an integer cannot be raised to the negative power ", y);
    return math::integerPower(x, y);
  } else if constexpr (Real<T>) {
    return math::realPower(x, y);
  } else {
    return std::pow(wide(x), wide(y));
  }
}

template <Numeric T>
auto sign(T x) {
  if constexpr (Complex<T>) {
    return x == T() ? Complex128() : wide(x) / std::abs(wide(x));
  } else {
    return x == 0 ? T() : x > 0 ? T(1) : x < 0 ? T(-1) : x;
  }
}

template <Numeric T>
T squaredDifference(T x, T y) {
  if constexpr (Complex<T>) {
    return std::conj(x - y) * (x - y);
  } else {
    return (x - y) * (x - y);
  }
}

// A bound that is NaN has no effect, and the lower bound wins over the upper one.
template <Numeric T>
T clipped(T x, T low, T high) {
  if constexpr (Complex<T>) {
    return {clipped(x.real(), low.real(), high.real()), clipped(x.imag(), low.imag(), high.imag())};
  } else {
    return std::max(std::min(x, high), low);
  }
}

// The quotient of floats is rounded to their type before `round` makes it whole.
Kernel wholeQuotient(const Elementwise& divide, const Elementwise& round) {
  return [=](const Tensor& x, const Tensor& y) { return x.type().is(kReal) ? round(divide(x, y)) : divide(x, y); };
}

Kernel addN(const Elementwise& add) {
  return [add](Tensor sum, const Tensors& terms) {
    for (const Tensor& term : terms) {
      math::requireSameShape(sum, term);
      sum = sum.type() == dtype::variant ? addValues(sum, term) : add(sum, term);
    }
    return sum;
  };
}

Tensor clipByValue(const Tensor& x, const Tensor& low, const Tensor& high) {
  static const auto kClip =
      Elementwise::ternary(tf::Flushing{[]<Numeric T>(T v, T a, T b) { return clipped(v, a, b); }});
  for (const Tensor* bound : {&low, &high}) {
    require(bound->rank() == 0 || bound->shape() == x.shape(), "a bound must be a scalar or have the shape of ", x,
            ", got ", *bound);
  }
  return kClip(x, low, high);
}

void addSumsAndProducts(Registry& ops) {
  const Elementwise add = binary(Overloaded{[](Numeric auto x, Numeric auto y) { return x + y; },
                                            [](const std::string& x, const std::string& y) { return x + y; }});
  const auto multiplyNoNan = []<Inexact T>(T x, T y) { return y == T() ? T() : x * y; };
  const auto xlogy = []<Inexact T>(T x, T y) { return x == T() ? wide(T()) : wide(x) * std::log(wide(y)); };
  const auto xlog1py = []<Inexact T>(T x, T y) { return x == T() ? wide(T()) : wide(x) * math::log1p(wide(y)); };
  addElementwise(ops, "tf.Add", add, Fact::sum);
  ops.add("tf.AddN", addN(add), {.types = kNumeric | kVariant}, Fact::orderFree);
  addElementwise(ops, "tf.AddV2", add, Fact::sum, kNumeric);
  addElementwise(ops, "tf.Mul", binary([](Numeric auto x, Numeric auto y) { return x * y; }));
  addElementwise(ops, "tf.MulNoNan", binary(multiplyNoNan));
  const auto anyPower = [](Numeric auto x, Numeric auto y) { return power(x, y); };
  const auto smallPower = [](float x, float y) { return math::smallPower(x, y); };
  using Power = math::QuickFirst<tf::Flushing<decltype(anyPower)>, tf::Flushing<decltype(smallPower)>>;
  addElementwise(ops, "tf.Pow", Elementwise::binary(Power{{anyPower}, {smallPower}}), Accuracy::element);
  addElementwise(ops, "tf.Square", unary([](Numeric auto x) { return x * x; }));
  addElementwise(ops, "tf.SquaredDifference", binary([]<Numeric T>(T x, T y) { return squaredDifference(x, y); }));
  addElementwise(ops, "tf.Sub", binary([](Numeric auto x, Numeric auto y) { return x - y; }), Fact::sum);
  addElementwise(ops, "tf.Xlog1py", binary(xlog1py), Accuracy::element);
  addElementwise(ops, "tf.Xlogy", binary(xlogy), Accuracy::element | needsNonNegative({1}));
}

void addQuotientsAndRounding(Registry& ops) {
  const Elementwise divide = binary([](Numeric auto x, Numeric auto y) { return quotient(x, y); });
  const Elementwise floor = unary([](Real auto x) { return std::floor(x); });
  const Elementwise floorDivide =
      binary(Overloaded{[](Integer auto x, Integer auto y) { return math::floorQuotient(x, nonzero(y)); },
                        [](Real auto x, Real auto y) { return x / y; }});
  const Elementwise reciprocal = unary([]<Numeric T>(T x) { return quotient(T(1), x); });
  const Elementwise remainder =
      Elementwise::binary([]<Ordered T>(T x, T y) { return math::truncatedRemainder(x, nonzero(y)); });
  const Elementwise round =
      unary(Overloaded{[](Integer auto x) { return x; }, [](Real auto x) { return std::nearbyint(x); }});
  const Elementwise truncate = unary([](Real auto x) { return std::trunc(x); });
  addElementwise(ops, "tf.Ceil", unary([](Real auto x) { return std::ceil(x); }), Fact::rounding);
  addElementwise(ops, "tf.Div", divide, Accuracy::element | dividesBy({1}));
  addElementwise(ops, "tf.DivNoNan", binary([]<Inexact T>(T x, T y) { return quotientOrZero(x, y); }),
                 Accuracy::element | dividesBy({1}));
  addElementwise(ops, "tf.Floor", floor, Fact::rounding);
  ops.add("tf.FloorDiv", wholeQuotient(floorDivide, floor), {.types = kInteger | kReal}, dividesBy({1}));
  addBinary(ops, "tf.FloorMod", []<Ordered T>(T x, T y) { return flooredModulus(x, y); }, dividesBy({1}));
  addElementwise(ops, "tf.Inv", reciprocal, Accuracy::element | dividesBy({0}));
  addElementwise(ops, "tf.Mod", remainder, dividesBy({1}));
  addElementwise(ops, "tf.RealDiv", divide, Accuracy::element | dividesBy({1}));
  addElementwise(ops, "tf.Reciprocal", reciprocal, Accuracy::element | dividesBy({0}));
  ops.add("tf.Rint", elementwiseKernel(round), {.types = kReal}, Fact::rounding);
  addElementwise(ops, "tf.Round", round, Fact::rounding);
  ops.add("tf.TruncateDiv", wholeQuotient(divide, truncate), {.types = kInteger | kReal}, dividesBy({1}));
  addElementwise(ops, "tf.TruncateMod", remainder, dividesBy({1}));
  addElementwise(ops, "tf.Xdivy", binary([]<Inexact T>(T x, T y) { return x == T() ? T() : T(quotient(x, y)); }),
                 Accuracy::element | dividesBy({1}));
}

// Abs, Neg and NextAfter work on the bits of a float, and so keep denormals.
void addSignsAndBounds(Registry& ops) {
  addUnary(ops, "tf.Abs",
           Overloaded{[](Integer auto x) { return x < 0 ? 0 - x : x; }, [](Real auto x) { return std::abs(x); }},
           Accuracy::modulus | bendsAt({0}) | Fact::setsSign);
  ops.add("tf.ClipByValue", clipByValue, {.types = kNumeric}, Fact::extremum);
  addElementwise(ops, "tf.Maximum", binary([](Ordered auto x, Ordered auto y) { return math::maximum(x, y); }),
                 Fact::extremum);
  addElementwise(ops, "tf.Minimum", binary([](Ordered auto x, Ordered auto y) { return math::minimum(x, y); }),
                 Fact::extremum);
  addUnary(ops, "tf.Neg", [](Numeric auto x) { return -x; }, Fact::setsSign);
  addBinary(
      ops, "tf.NextAfter",
      [](Real auto x, Real auto y, math::Width width) {
        verify(width.bits >= 32, "takes only f32 and f64");
        return std::nextafter(x, y);
      },
      Fact::readsBits);
  addElementwise(ops, "tf.Sign", unary([](Numeric auto x) { return sign(x); }), Accuracy::modulus | bendsAt({0}));
}

}  // namespace

void addTfArithmetic(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  addSumsAndProducts(ops);
  addQuotientsAndRounding(ops);
  addSignsAndBounds(ops);
}

}  // namespace assay
