// Arithmetic on two operands that broadcast together.
#include <bit>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/scalar.h"
#include "interpreter/math/sweep.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/tfl/quantized.h"
#include "interpreter/value/marks.h"

namespace assay::tfl {
namespace {

using math::Elementwise;

template <class Function>
Kernel centeredBinary(const Affine& result, Function function) {
  const auto loop = Elementwise::binary([function]<std::same_as<int64_t> T>(T x, T y) -> int64_t {
    return function(static_cast<int32_t>(x), static_cast<int32_t>(y));
  });
  return [result, loop](const Tensor& x, const Tensor& y) { return result.stored(loop(centered(x), centered(y))); };
}

Kernel clamped(const Elementwise& loop, Clamp clamp) {
  return [loop, clamp](const Tensor& x, const Tensor& y) { return clamp(loop(x, y)); };
}

// Brings two operands to one scale, `headroom` bits finer than twice the coarser of theirs.
struct CommonScale {
  CommonScale(const OpView& op, int headroom) {
    const double lhsScale = operandAffine(op, 0).scale;
    const double rhsScale = operandAffine(op, 1).scale;
    scale = std::ldexp(2 * std::max(lhsScale, rhsScale), -headroom);
    bits = headroom;
    lhsFactor = Multiplier::of(std::ldexp(lhsScale / scale, -headroom));
    rhsFactor = Multiplier::of(std::ldexp(rhsScale / scale, -headroom));
  }

  int32_t lhs(int32_t x) const { return lhsFactor(x << bits); }
  int32_t rhs(int32_t y) const { return rhsFactor(y << bits); }

  double scale;
  int bits;
  Multiplier lhsFactor;
  Multiplier rhsFactor;
};

// The old int16 kernel, for scales that are powers of two: one operand has the result's, and the other is shifted.
Kernel shiftingSum(const OpView& op, const Affine& result, int32_t sign) {
  const auto shiftOf = [&](size_t index) {
    return static_cast<int>(std::lround(std::log2(operandAffine(op, index).scale / result.scale)));
  };
  verify(std::max(shiftOf(0), shiftOf(1)) == 0, "the result's scale must be the coarser of the operands'");
  return centeredBinary(result, [sign, lhs = shiftOf(0), rhs = shiftOf(1)](int32_t x, int32_t y) {
    return math::timesPowerOfTwo(x, lhs) + sign * math::timesPowerOfTwo(y, rhs);
  });
}

Kernel quantizedSum(OpView& op, int32_t sign) {
  expectStorage(op, 2, {dtype::i8, dtype::u8, dtype::i16});
  const Affine result = resultAffine(op, fusedClamp(op));
  if (result.type.bits() == 16 && op.attr("pot_scale_int16", false)) return shiftingSum(op, result, sign);
  const CommonScale common(op, result.type.bits() == 16 ? 15 : 20);
  const Multiplier toResult = Multiplier::of(common.scale / result.scale);
  const auto sum = [=](int32_t x, int32_t y) { return toResult(x + sign * y); };
  const Type& lhs = op.operandType(0);
  const Type& rhs = op.operandType(1);
  if (result.type.bits() != 8 || lhs.element.bits() != 8 || rhs.element.bits() != 8 || !isStatic(lhs.shape) ||
      lhs.shape != rhs.shape)
    return centeredBinary(result, [=](int32_t x, int32_t y) { return sum(common.lhs(x), common.rhs(y)); });
  // An operand has only so many values, which are scaled once.
  std::array<std::array<int32_t, 256>, 2> scaled{};
  for (size_t i = 0; i < scaled.size(); ++i) {
    const Affine levels = operandAffine(op, i);
    for (int64_t level = levels.type.storageType().lowestInteger(), end = level + 256; level < end; ++level) {
      const auto centered = static_cast<int32_t>(level - levels.zeroPoint);
      scaled[i][static_cast<uint8_t>(level)] = i == 0 ? common.lhs(centered) : common.rhs(centered);
    }
  }
  return [=](const Tensor& x, const Tensor& y) {
    math::requireSameShape(x, y);
    Tensor sums = Tensor::uninitialized(result.type, x.shape());
    const auto* const xs = static_cast<const uint8_t*>(x.data());
    const auto* const ys = static_cast<const uint8_t*>(y.data());
    // Looking up does not vectorise, and so has a loop of its own.
    std::array<int32_t, 1024> terms;
    for (size_t first = 0, size = x.size(); first < size; first += terms.size()) {
      const size_t count = std::min(terms.size(), size - first);
      for (size_t at = 0; at < count; ++at) terms[at] = scaled[0][xs[first + at]] + sign * scaled[1][ys[first + at]];
      math::fillWith(
          static_cast<uint8_t*>(sums.mutableData()) + first, count,
          [toResult, result, totals = terms.data()](size_t at) { return result.stored(toResult(totals[at])); });
    }
    return sums;
  };
}

Kernel add(OpView& op) {
  if (isQuantized(op)) return quantizedSum(op, 1);
  op.ignore({"pot_scale_int16"});
  return clamped(Elementwise::binary([]<Numeric T>(T x, T y) { return x + y; }), fusedClamp(op));
}

Kernel sub(OpView& op) {
  if (isQuantized(op)) return quantizedSum(op, -1);
  op.ignore({"pot_scale_int16"});
  return clamped(Elementwise::binary([]<Numeric T>(T x, T y) { return x - y; }), fusedClamp(op));
}

Kernel mul(OpView& op) {
  if (!isQuantized(op)) return clamped(Elementwise::binary([]<Numeric T>(T x, T y) { return x * y; }), fusedClamp(op));
  const Affine result = resultAffine(op, fusedClamp(op));
  const auto isQ0 = [&](size_t index) {
    return isStoredAs(op.operandType(index).element, {dtype::i16}) && operandAffine(op, index).scale == 0x1p-15F &&
           operandAffine(op, index).zeroPoint == 0;
  };
  // The narrowing kernel knows no other scales than these.
  if (isQ0(0) && isQ0(1) && result.type.bits() == 8 && result.scale == 0x1p-7F) {
    return centeredBinary(result, [](int32_t x, int32_t y) {
      return math::timesPowerOfTwo(math::fixedProduct(static_cast<int16_t>(x), static_cast<int16_t>(y)), -8);
    });
  }
  expectStorage(op, 2, {dtype::i8, dtype::u8, dtype::i16});
  const Multiplier toResult = Multiplier::of(operandAffine(op, 0).scale * operandAffine(op, 1).scale / result.scale);
  return centeredBinary(result, [toResult](int32_t x, int32_t y) { return toResult(x * y); });
}

template <Ordered T>
T nonzero(T divisor) {
  require(divisor != 0, "division by zero");
  return divisor;
}

Kernel div(OpView& op) {
  if (!isQuantized(op)) {
    const math::Overloaded quotient{[]<Integer T>(T x, T y) { return math::truncatedQuotient(x, nonzero(y)); },
                                    []<Real T>(T x, T y) { return x / y; }};
    return clamped(Elementwise::binary(quotient), fusedClamp(op));
  }
  expectStorage(op, 2, {dtype::u8});
  const Affine result = resultAffine(op, fusedClamp(op));
  const Multiplier toResult = Multiplier::of(operandAffine(op, 0).scale / (operandAffine(op, 1).scale * result.scale));
  return [result, toResult](const Tensor& x, const Tensor& y) {
    bool defined = true;
    const auto loop = Elementwise::binary([&]<std::same_as<int64_t> T>(T a, T b) -> T {
      const auto dividend = static_cast<int32_t>(nonzero(b) < 0 ? -a : a);
      const Multiplier inverse = math::fixedReciprocal(static_cast<int32_t>(std::abs(b)), 31);
      const int headroom = std::countl_zero(static_cast<uint32_t>(dividend < 0 ? ~dividend : dividend)) - 1;
      const Multiplier factor = toResult.shifted(inverse.exponent - headroom);
      // TFLite shifts a 32-bit number to the right by this much, whatever it is.
      defined = defined && factor.exponent >= -31 && factor.exponent <= 0;
      return factor(math::fixedProduct(dividend << headroom, inverse.significand));
    });
    Tensor quotients = result.stored(loop(centered(x), centered(y)));
    if (!defined) quotients.markUnspecified();
    return quotients;
  };
}

Kernel squaredDifference(OpView& op) {
  if (!isQuantized(op)) {
    return elementwiseKernel(Elementwise::binary([]<Ordered T>(T x, T y) { return (x - y) * (x - y); }));
  }
  expectStorage(op, 2, {dtype::i8});
  const Affine result = resultAffine(op);
  const CommonScale common(op, 7);
  const Multiplier toResult = Multiplier::of(common.scale * common.scale / result.scale);
  return centeredBinary(result, [=](int32_t x, int32_t y) {
    const int32_t difference = common.lhs(x) - common.rhs(y);
    return toResult(difference * difference);
  });
}

Tensor addN(Tensors terms) {
  verify(!terms.empty(), "has nothing to add");
  static const auto kSum = Elementwise::binary([]<Ordered T>(T x, T y) { return x + y; });
  for (const Tensor& term : std::span(terms).subspan(1)) {
    math::requireSameShape(terms[0], term);
    terms[0] = kSum(terms[0], term);
  }
  return terms[0];
}

// Its kernel does not broadcast.
Tensor angle(const Tensor& y, const Tensor& x) {
  static const auto kAngle =
      Elementwise::binary([]<Real T>(T a, T b) { return std::atan2(math::wide(a), math::wide(b)); });
  math::requireSameShape(y, x);
  return kAngle(y, x);
}

// TFLite raises integers as doubles, so a power that does not fit is whatever its cast gives.
Tensor power(const Tensor& base, const Tensor& exponent) {
  const math::Overloaded function{[]<Real T>(T x, T y) { return std::pow(math::wide(x), math::wide(y)); },
                                  []<std::same_as<int64_t> T>(T x, T y) {
                                    require(y >= 0, "an integer cannot be raised to the power ", y);
                                    return math::integerPower(x, static_cast<uint64_t>(y));
                                  }};
  const Elementwise raise = Elementwise::binary(function);
  Tensor powers = raise(base, exponent);
  if (!powers.type().is(kInteger)) return powers;
  const double limit = std::ldexp(1, powers.type().bits() - 1);
  const std::vector<double> exact = toVector<double>(raise(convert(base, dtype::f64), convert(exponent, dtype::f64)));
  markWhere(powers, Mark::free, [&](int64_t at) { return exact[at] < -limit || exact[at] >= limit; });
  return powers;
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflArithmetic(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  using namespace tfl;
  ops.add("tfl.add", add, Fact::sum | fusesClamp());
  ops.add("tfl.add_n", addN, {.types = kInteger | kReal}, Fact::orderFree);
  ops.add("tfl.atan2", angle, {.types = kReal}, Accuracy::element);
  addBinary(ops, "tfl.bitwise_xor", []<Integer T>(T x, T y) { return x ^ y; });
  ops.add("tfl.div", tfl::div, Accuracy::element | dividesBy({1}) | fusesClamp());
  // Unlike div, this refuses a float divisor of zero too, and floors the quotient in f64.
  addBinary(ops, "tfl.floor_div",
            math::Overloaded{[]<Integer T>(T x, T y) { return math::floorQuotient(x, nonzero(y)); },
                             []<Real T>(T x, T y) { return std::floor(math::wide(x) / nonzero(y)); }},
            dividesBy({1}));
  addBinary(
      ops, "tfl.floor_mod", []<Ordered T>(T x, T y) { return math::floorRemainder(x, Real<T> ? y : nonzero(y)); },
      dividesBy({1}));
  // A NaN on either side gives the second operand.
  addOnStorage(ops, "tfl.maximum",
               elementwiseKernel(Elementwise::binary([]<Ordered T>(T x, T y) { return x > y ? x : y; })),
               Fact::extremum);
  addOnStorage(ops, "tfl.minimum",
               elementwiseKernel(Elementwise::binary([]<Ordered T>(T x, T y) { return x < y ? x : y; })),
               Fact::extremum);
  ops.add("tfl.mul", mul, fusesClamp());
  ops.add("tfl.pow", power, {.types = kSigned | kReal}, Accuracy::element);
  addBinary(ops, "tfl.right_shift",
            []<Integer T>(T x, T y, math::Width width) { return x >> std::clamp<T>(y, 0, width.bits - 1); });
  ops.add("tfl.squared_difference", squaredDifference);
  ops.add("tfl.sub", sub, Fact::sum | fusesClamp());
}

}  // namespace assay
