// Ops that scale each innermost vector by what it adds up to.
#include <bit>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/softmax.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

// Calls `rewrite` with each innermost vector as a span of T.
template <class T, class Rewrite>
Tensor mapRows(const Tensor& x, ElementType result, Rewrite rewrite) {
  math::requireRankAtLeast(x, 1, "the operand");
  std::vector<T> values = toVector<T>(x);
  const auto length = static_cast<size_t>(x.dim(-1));
  for (size_t start = 0; start < values.size(); start += length) rewrite(std::span(values).subspan(start, length));
  return fromVector(result, x.shape(), values);
}

template <class Rewrite>
Kernel floatRows(Rewrite rewrite) {
  return [rewrite](const Tensor& x) {
    return withComputeType<kReal>(x.type(), [&]<class T>() { return mapRows<T>(x, x.type(), rewrite); });
  };
}

template <class T>
void subtractGreatest(std::span<T> row) {
  T greatest = std::numeric_limits<T>::lowest();
  for (const T x : row) greatest = std::max(greatest, x);
  for (T& x : row) x -= greatest;
}

template <Real T>
T roundedExp(T x) {
  return static_cast<T>(std::exp(double{x}));
}

// The exponentials of an eight-bit softmax. They take an element's distance below the greatest, in storage steps.
struct Exponentials {
  static constexpr int kArgumentBits = 5;
  static constexpr int kSumBits = 12;

  explicit Exponentials(double scale) {
    const double factor = std::ldexp(scale, 31 - kArgumentBits);
    if (!(factor > 1)) unsupported("beta times the operand's scale is ", scale, ", which TFLite cannot represent");
    toArgument = Multiplier::of(std::min<double>(factor, INT32_MAX));
    cutoff = -static_cast<int32_t>((int64_t{31} << (31 - kArgumentBits)) >> toArgument.exponent);
  }

  int32_t operator()(int32_t x) const { return x < cutoff ? 0 : math::fixedExp(toArgument(x), kArgumentBits); }

  int64_t sum(std::span<const int32_t> row) const {
    int64_t total = 0;
    for (const int32_t x : row) total += math::timesPowerOfTwo((*this)(x), -kSumBits);
    return total;
  }

  Multiplier toArgument;
  int32_t cutoff;
};

Kernel softmax8(const OpView& op, float beta) {
  const Affine result = resultAffine(op);
  // In uint8 and int16 the result spans [0, 1), whatever its type says.
  if (result.type.storageType() == dtype::i8) {
    verify(result.zeroPoint == result.min && std::abs(result.scale * 256 - 1) <= 1e-3F,
           "the result's type must span [0, 1)");
  }
  const Exponentials exponentials(double{beta} * operandAffine(op).scale);
  return [=](const Tensor& x) {
    bool defined = true;
    Tensor probabilities = mapRows<int32_t>(x, result.type, [&](std::span<int32_t> row) {
      subtractGreatest(row);
      const auto sum = math::saturate<int32_t>(exponentials.sum(row));
      const Multiplier share = math::fixedReciprocal(sum, Exponentials::kSumBits).shifted(result.type.bits() - 31);
      // TFLite shifts a 32-bit number by this much, whatever it is.
      defined = defined && share.exponent >= -31 && sum != INT32_MAX;
      for (int32_t& value : row) value = std::min(result.min + share(exponentials(value)), result.max);
    });
    if (!defined) probabilities.markUnspecified();
    return probabilities;
  };
}

Kernel softmax16(const OpView& op, float beta) {
  using Table = math::PiecewiseLinear;
  const Affine result = resultAffine(op);
  verify(std::abs(result.scale * 32768 - 1) <= 1e-3F, "the result's scale must be 1/32768");

  const Table exponential(std::function([](double x) { return std::exp(x); }), -10.0, 0.0, 2.0);
  const Table oneOverOnePlus(std::function([](double x) { return 1 / (1 + x); }), 0.0, 1.0, 2.0);
  const Multiplier toTable = Multiplier::of(operandAffine(op).scale * beta / (10.0 / 65535));
  return [=](const Tensor& x) {
    if (x.rank() > 0 && x.dim(-1) > 65536) unsupported("rows whose sum TFLite may not hold in 32 bits");
    return mapRows<int32_t>(x, result.type, [&](std::span<int32_t> row) {
      subtractGreatest(row);
      uint32_t sum = 0;
      for (int32_t& value : row) {
        value = exponential(math::saturate<int16_t>(int64_t{toTable(value)} + 32767));
        sum += value;
      }
      // The sum is 2^bits times a number in [1/2, 1).
      const int bits = std::max<int>(std::bit_width(sum), 2);
      const int64_t normalized = ((int64_t{sum} << (31 - bits)) + (1 << 13)) >> 14;
      const int64_t inverse = oneOverOnePlus(math::saturate<int16_t>(normalized - 65536 - 32768));
      for (int32_t& value : row) value = result.stored((value * inverse + (int64_t{1} << (bits - 2))) >> (bits - 1));
    });
  };
}

Kernel softmax(OpView& op) {
  const auto beta = static_cast<float>(op.attr<double>("beta"));
  if (!isQuantized(op)) {
    return floatRows([beta]<class T>(std::span<T> row) {
      subtractGreatest(row);
      T sum = 0;
      for (T& x : row) sum += x = roundedExp(x * beta);
      for (T& x : row) x /= sum;
    });
  }
  if (isStoredAs(op.operandType(0).element, {dtype::i8, dtype::u8}) &&
      isStoredAs(op.resultType().element, {dtype::i16}))
    return softmax8(op, beta);
  expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
  return op.resultType().element.bits() == 16 ? softmax16(op, beta) : softmax8(op, beta);
}

Kernel logSoftmax(OpView& op) {
  if (!isQuantized(op)) {
    return floatRows([]<class T>(std::span<T> row) {
      subtractGreatest(row);
      T sum = 0;
      for (const T x : row) sum += roundedExp(x);
      for (T& x : row) x -= static_cast<T>(std::log(double{sum}));
    });
  }
  expectStorage(op, 1, {dtype::i8, dtype::u8});
  const Affine result = resultAffine(op);
  verify(result.scale == 1.0F / 16 && result.zeroPoint == result.max, "the result's type must span (-16, 0]");
  const Exponentials exponentials(operandAffine(op).scale);
  const Multiplier toArgument = exponentials.toArgument;
  const Multiplier toSteps = Multiplier::of(std::ldexp(1, 31 - toArgument.exponent) / toArgument.significand);
  return [=](const Tensor& x) {
    bool defined = true;
    Tensor logarithms = mapRows<int32_t>(x, result.type, [&](std::span<int32_t> row) {
      subtractGreatest(row);
      const auto sum = math::saturate<int32_t>(exponentials.sum(row));
      defined = defined && sum != INT32_MAX;
      const int32_t logSum = math::fixedLog(sum, Exponentials::kSumBits, Exponentials::kArgumentBits);
      const int32_t lowest = std::max(exponentials.cutoff, toSteps(logSum + INT32_MIN) + 1);
      for (int32_t& value : row) {
        constexpr int kToSixteenths = Exponentials::kArgumentBits + 4 - 31;
        value = value < lowest ? result.min
                               : result.stored(math::timesPowerOfTwo(toArgument(value) - logSum, kToSixteenths));
      }
    });
    if (!defined) logarithms.markUnspecified();
    return logarithms;
  };
}

Kernel l2Normalization(OpView& op) {
  if (fusedActivation(op) != Activation::none) unsupported("a fused activation, which TFLite refuses in this op");
  if (!isQuantized(op)) {
    return floatRows([]<class T>(std::span<T> row) {
      T squares = 0;
      for (const T x : row) squares += x * x;
      for (T& x : row) x /= std::max<T>(std::sqrt(squares), 1e-6F);
    });
  }
  expectStorage(op, 1, {dtype::i8, dtype::u8});
  const Affine result = resultAffine(op);
  verify(result.scale == 1.0F / 128 && result.zeroPoint == result.min + 128, "the result's type must span [-1, 1)");
  return [result](const Tensor& x) {
    return mapRows<int32_t>(centered(x), result.type, [&](std::span<int32_t> row) {
      int32_t squares = 0;
      for (const int32_t value : row) squares += value * value;
      const Multiplier inverse = math::fixedInverseRoot(squares);
      for (int32_t& value : row) {
        value = result.stored(result.min == 0 ? inverse(128 * value) : inverse.shifted(7)(value));
      }
    });
  };
}

Kernel localResponseNormalization(OpView& op) {
  if (!op.operandType(0).element.is(kReal)) refuseTypes(op);
  const math::LocalResponse response{op.attr<int64_t>("radius"), op.attr<double>("bias"), op.attr<double>("alpha"),
                                     op.attr<double>("beta")};
  verify(response.radius >= 0, "the radius is ", response.radius);
  return [response](const Tensor& x) { return response.normalize(x); };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflNormalization(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.l2_normalization", l2Normalization, alongLast(1) | Fact::orderFree | Accuracy::element);
  ops.add("tfl.local_response_normalization", localResponseNormalization,
          alongLast(1) | Fact::orderFree | Accuracy::element);
  ops.add("tfl.log_softmax", logSoftmax, alongLast(1) | Fact::orderFree | Accuracy::one);
  ops.add("tfl.softmax", softmax, alongLast(1) | Fact::orderFree | Accuracy::element);
}

}  // namespace assay
