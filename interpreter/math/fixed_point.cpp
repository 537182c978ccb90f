#include "interpreter/math/fixed_point.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "interpreter/value/error.h"

namespace assay::math {
namespace {

template <FixedPoint T>
constexpr int kDigits = std::numeric_limits<T>::digits;

// A constant is rounded to 32 bits, and from those to 16.
template <FixedPoint T>
T constant(double real, int integerBits = 0) {
  const auto full = saturate<int32_t>(std::llround(std::ldexp(real, 31 - integerBits)));
  return saturate<T>(timesPowerOfTwo(full, kDigits<T> - 31));
}

// Sums wrap.
template <FixedPoint T>
T plus(T a, T b) {
  return static_cast<T>(int64_t{a} + b);
}

template <FixedPoint T>
T minus(T a, T b) {
  return static_cast<T>(int64_t{a} - b);
}

template <FixedPoint T>
T average(T a, T b) {
  const int64_t sum = int64_t{a} + b;
  return static_cast<T>((sum + (sum >= 0 ? 1 : -1)) / 2);
}

// exp(x) on [-1/4, 0), all in Q0: the Taylor polynomial of degree 4 around -1/8.
template <FixedPoint T>
T expNearZero(T x) {
  static const T kAtCenter = constant<T>(std::exp(-0.125));
  static const T kThird = constant<T>(1.0 / 3);
  const T d = plus<T>(x, T{1} << (kDigits<T> - 3));
  const T d2 = fixedProduct(d, d);
  const T cubicAndQuartic = fixedProduct(plus(timesPowerOfTwo(fixedProduct(d2, d2), -2), fixedProduct(d2, d)), kThird);
  const T series = plus(d, timesPowerOfTwo(plus(cubicAndQuartic, d2), -1));
  return saturate<T>(int64_t{kAtCenter} + fixedProduct(kAtCenter, series));
}

// 2 / (1 + x) in Q2 for x in Q0: three Newton steps from the best straight line.
template <FixedPoint T>
T twoOverOnePlus(T x) {
  static const T kIntercept = constant<T>(48.0 / 17, 2);
  static const T kSlope = constant<T>(-32.0 / 17, 2);
  constexpr T kOne = T{1} << (kDigits<T> - 2);
  const T divisor = average(x, std::numeric_limits<T>::max());
  T estimate = plus(kIntercept, fixedProduct(divisor, kSlope));
  for (int step = 0; step < 3; ++step) {
    const T residual = minus(kOne, fixedProduct(divisor, estimate));
    estimate = plus(estimate, timesPowerOfTwo(fixedProduct(estimate, residual), 2));
  }
  return estimate;
}

template <FixedPoint T>
T oneOverOnePlus(T x) {
  return timesPowerOfTwo(twoOverOnePlus(x), 1);
}

int leadingZeros(int32_t x) { return std::countl_zero(static_cast<uint32_t>(x)); }

// 65536 / (1 + exp(-i / 24)), within one unit: the entries are tuned for interpolation, and no formula gives them.
constexpr std::array<uint16_t, 256> kLogisticTable = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498, 40149, 40794, 41432, 42064, 42688,
    43304, 43912, 44511, 45102, 45683, 46255, 46817, 47369, 47911, 48443, 48964, 49475, 49975, 50464, 50942, 51409,
    51865, 52311, 52745, 53169, 53581, 53983, 54374, 54755, 55125, 55485, 55834, 56174, 56503, 56823, 57133, 57433,
    57724, 58007, 58280, 58544, 58800, 59048, 59288, 59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110,
    61279, 61441, 61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886, 62990, 63090, 63186,
    63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835, 63903, 63968, 64030, 64090, 64148, 64204, 64257, 64308,
    64357, 64405, 64450, 64494, 64536, 64576, 64614, 64652, 64687, 64721, 64754, 64786, 64816, 64845, 64873, 64900,
    64926, 64950, 64974, 64997, 65019, 65039, 65060, 65079, 65097, 65115, 65132, 65149, 65164, 65179, 65194, 65208,
    65221, 65234, 65246, 65258, 65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360, 65367,
    65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425, 65429, 65433, 65438, 65442, 65445, 65449,
    65453, 65456, 65459, 65462, 65465, 65468, 65471, 65474, 65476, 65479, 65481, 65483, 65485, 65488, 65489, 65491,
    65493, 65495, 65497, 65498, 65500, 65501, 65503, 65504, 65505, 65507, 65508, 65509, 65510, 65511, 65512, 65513,
    65514, 65515, 65516, 65517, 65517, 65518, 65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524,
    65525, 65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529, 65529, 65529, 65530, 65530,
    65530, 65530, 65531, 65531, 65531, 65531, 65531, 65532, 65532, 65532, 65532, 65532, 65532, 65533, 65533, 65533,
    65533, 65533, 65533, 65533, 65533, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65535};

// The table at |x|, whose low `bits` bits lie between two entries, times 2^bits. Past the table it is `limit`.
int32_t interpolateLogistic(int32_t x, int bits, int32_t limit) {
  const int64_t magnitude = std::abs(int64_t{x});
  const int64_t entry = magnitude >> bits;
  if (entry >= 255) return limit << bits;
  const auto fraction = static_cast<int32_t>(magnitude - (entry << bits));
  return (kLogisticTable[entry] << bits) + fraction * (kLogisticTable[entry + 1] - kLogisticTable[entry]);
}

}  // namespace

Multiplier Multiplier::of(double real) {
  require(std::isfinite(real), "the scales give a factor of ", real);
  int exponent = 0;
  int64_t significand = std::llround(std::ldexp(std::frexp(real, &exponent), 31));
  if (significand == int64_t{1} << 31) {
    significand /= 2;
    ++exponent;
  }
  return exponent < -31 ? Multiplier{} : Multiplier{static_cast<int32_t>(significand), exponent};
}

// x is a part in [-1/4, 0) less a whole number of quarters, each of whose bits contributes one factor.
template <FixedPoint T>
T fixedExp(T x, int integerBits) {
  static const auto kFactors = [] {
    std::array<T, 7> factors{};
    for (int bit = 0; bit < 7; ++bit) factors[bit] = constant<T>(std::exp(-std::ldexp(0.25, bit)));
    return factors;
  }();
  if (x == 0) return std::numeric_limits<T>::max();
  const int64_t quarter = int64_t{1} << (kDigits<T> - integerBits - 2);
  if (x < -128 * quarter) return 0;
  const int64_t part = (x & (quarter - 1)) - quarter;
  const int64_t quarters = (part - x) / quarter;
  T result = expNearZero(timesPowerOfTwo(static_cast<T>(part), integerBits));
  for (int bit = 0; bit < 7; ++bit) {
    if (((quarters >> bit) & 1) != 0) result = fixedProduct(result, kFactors[bit]);
  }
  return result;
}

template <FixedPoint T>
T fixedLogistic(T x, int integerBits) {
  if (x == 0) return T{1} << (kDigits<T> - 1);
  const T upperHalf = oneOverOnePlus(fixedExp<T>(x < 0 ? x : -x, integerBits));
  return x > 0 ? upperHalf : minus(std::numeric_limits<T>::max(), upperHalf);
}

// tanh |x| = 2 / (1 + exp(-2 |x|)) - 1.
template <FixedPoint T>
T fixedTanh(T x, int integerBits) {
  if (x == 0) return 0;
  const T ratio = twoOverOnePlus(fixedExp<T>(x < 0 ? x : -x, integerBits + 1));
  const T magnitude = timesPowerOfTwo(minus<T>(ratio, T{1} << (kDigits<T> - 2)), 2);
  return x > 0 ? magnitude : minus<T>(0, magnitude);
}

template int16_t fixedExp(int16_t, int);
template int32_t fixedExp(int32_t, int);
template int16_t fixedLogistic(int16_t, int);
template int16_t fixedTanh(int16_t, int);

// x is a power of sqrt(2) times some r in [sqrt(1/2), 1), and log r is a rational function around 2^(-1/4).
int32_t fixedLog(int32_t x, int integerBits, int resultBits) {
  const auto q0 = [](double real) { return constant<int32_t>(real); };
  const double root = std::sqrt(std::numbers::sqrt2);
  const int32_t rootHalf = q0(std::sqrt(0.5));
  const int32_t center = q0(1 / root);
  const int sumBits = resultBits + 1;

  const int headroom = leadingZeros(x) - 1;
  const int reducedHeadroom = leadingZeros(fixedProduct(x, rootHalf)) - 1;
  const int32_t r = std::min(timesPowerOfTwo(fixedProduct(timesPowerOfTwo(x, headroom), rootHalf), 1),
                             timesPowerOfTwo(x, reducedHeadroom));
  const double power = integerBits - std::min(headroom + 0.75, reducedHeadroom + 0.25);

  const int32_t p = average(r, center);
  const int32_t q = 2 * (r - center);
  const int32_t q2 = fixedProduct(q, q);
  const int32_t numerator = plus(fixedProduct(q, r), fixedProduct(fixedProduct(q, q2), q0(11.0 / 240 * root)));
  const int32_t series = plus(plus(q0(2 / root - root), q), fixedProduct(q0(root / 20), q2));
  const int32_t denominatorLessOne = plus(fixedProduct(p, series), fixedProduct(q0(root / 4), q));
  const int32_t ratio = fixedProduct(timesPowerOfTwo(numerator, -sumBits), oneOverOnePlus(denominatorLessOne));
  return timesPowerOfTwo(plus(fixedProduct(constant<int32_t>(power, sumBits), q0(std::numbers::ln2)), ratio), 1);
}

Multiplier fixedReciprocal(int32_t x, int integerBits) {
  const int zeros = leadingZeros(x);
  const auto fraction = static_cast<int32_t>((int64_t{x} << zeros) & std::numeric_limits<int32_t>::max());
  return {oneOverOnePlus(fraction), zeros - integerBits};
}

// Five Newton steps from 1, in Q3, on x brought into [1/4, 1) by a power of 4.
Multiplier fixedInverseRoot(int32_t x) {
  if (x <= 1) return {std::numeric_limits<int32_t>::max(), 0};
  const int quadruplings = (leadingZeros(x) - 3) >> 1;
  const int32_t reduced = quadruplings < 0 ? x >> (-2 * quadruplings) : x << (2 * quadruplings);
  const int32_t half = timesPowerOfTwo(reduced >> 1, -1);
  constexpr int32_t kOne = 1 << 28;
  int32_t estimate = kOne;
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = timesPowerOfTwo(fixedProduct(fixedProduct(estimate, estimate), estimate), 6);
    estimate = timesPowerOfTwo(minus(fixedProduct(kOne + kOne / 2, estimate), fixedProduct(half, cube)), 3);
  }
  estimate = fixedProduct(estimate, constant<int32_t>(std::sqrt(0.5)));
  const int exponent = quadruplings - 11;
  return exponent > 0 ? Multiplier{estimate << exponent, 0} : Multiplier{estimate, exponent};
}

int16_t tabulatedLogistic(int32_t x) {
  const int32_t upperHalf = (interpolateLogistic(x, 9, 65534) + (1 << 9)) >> 10;
  return static_cast<int16_t>(x >= 0 ? upperHalf : 32768 - upperHalf);
}

// tanh x = 2 logistic(2x) - 1.
int16_t tabulatedTanh(int32_t x) {
  const int32_t magnitude = ((interpolateLogistic(x, 8, 65535) + (1 << 7)) >> 8) - 32768;
  return static_cast<int16_t>(x >= 0 ? magnitude : -magnitude);
}

template <std::floating_point T>
PiecewiseLinear::PiecewiseLinear(const std::function<T(T)>& function, T low, T high, T resultSpan) {
  const T step = (high - low) / 512;
  const T unitsPerReal = 65536 / resultSpan;
  const auto start = [&](int piece) { return std::fma(static_cast<T>(piece), step, low); };
  const auto rounded = [&](T x) { return std::round(function(x) * unitsPerReal); };
  const auto knot = [](T value) { return static_cast<int16_t>(std::fmin(std::fmax(value, T{-32768}), T{32767})); };
  for (int piece = 0; piece < 512; ++piece) {
    const T atStart = rounded(start(piece));
    const T chord = std::round(std::fma(function(start(piece + 1)), unitsPerReal, atStart) / 2);
    const T correction = std::round((chord - rounded(start(piece) + step / 2)) / 2);
    knots_[piece] = knot(std::isinf(atStart) ? atStart : atStart - correction);
  }
  knots_[512] = knot(rounded(high));
}

template PiecewiseLinear::PiecewiseLinear(const std::function<float(float)>&, float, float, float);
template PiecewiseLinear::PiecewiseLinear(const std::function<double(double)>&, double, double, double);

}  // namespace assay::math
