// Activation functions as ops of their own.
#include <cmath>
#include <numbers>

#include "interpreter/math/transcendental.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

using math::Elementwise;
using math::wide;

Binder clamping(Clamp clamp) {
  return [clamp](OpView& op) -> Kernel {
    if (!isQuantized(op)) return [clamp](const Tensor& x) { return clamp(x); };
    expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
    const Affine result = resultAffine(op, clamp);
    return centeredKernel(result, Multiplier::of(operandAffine(op).scale / result.scale));
  };
}

// Unlike the other clamps, it takes NaN to 0.
Kernel relu6(OpView& op) {
  if (!op.operandType(0).element.is(kReal)) return clamping(kRelu6)(op);
  return elementwiseKernel(Elementwise::unary([]<Real T>(T x) { return x > 0 ? std::min<T>(x, 6) : 0; }));
}

Kernel leakyRelu(OpView& op) {
  const auto alpha = static_cast<float>(op.attr<double>("alpha"));
  if (!isQuantized(op)) {
    return elementwiseKernel(Elementwise::unary([alpha](Real auto x) { return x > 0 ? x : x * alpha; }));
  }
  expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
  const float scale = operandAffine(op).scale;
  const Affine result = resultAffine(op);
  const Multiplier positive = Multiplier::of(scale / result.scale);
  const Multiplier negative = Multiplier::of(scale * alpha / result.scale);
  return centeredKernel(result, [=](int32_t x) { return x >= 0 ? positive(x) : negative(x); });
}

Kernel prelu(OpView& op) {
  const auto applied = [](const Elementwise& loop, const Tensor& x, const Tensor& alpha) {
    Tensor result = loop(x, alpha);
    require(result.shape() == x.shape(), "the slopes, ", alpha, ", do not broadcast to ", x);
    return result;
  };
  if (!isQuantized(op)) {
    const auto loop = Elementwise::binary([]<Real T>(T x, T alpha) { return x >= 0 ? x : x * alpha; });
    return [=](const Tensor& x, const Tensor& alpha) { return applied(loop, x, alpha); };
  }
  expectStorage(op, 2, {dtype::i8, dtype::u8});
  const float scale = operandAffine(op).scale;
  const Affine result = resultAffine(op);
  const Multiplier positive = Multiplier::of(scale / result.scale);
  const Multiplier negative = Multiplier::of(scale * operandAffine(op, 1).scale / result.scale);
  const auto loop = Elementwise::binary([=]<std::same_as<int64_t> T>(T x, T alpha) -> T {
    return x >= 0 ? positive(static_cast<int32_t>(x)) : negative(static_cast<int32_t>(x * alpha));
  });
  return
      [=](const Tensor& x, const Tensor& alpha) { return result.stored(applied(loop, centered(x), centered(alpha))); };
}

// In 16 bits throughout: x times a gate that rises from 0 at x = -3 to 1 at x = 3.
Kernel quantizedHardSwish(const OpView& op) {
  expectStorage(op, 1, {dtype::i8, dtype::u8});
  const Affine result = resultAffine(op);
  const float fineScale = operandAffine(op).scale / 128;
  const Multiplier toResult = Multiplier::of(fineScale / result.scale);
  const Multiplier toThirds = Multiplier::of(fineScale / (3.0F / 32768));
  verify(toResult.exponent <= 0, "the result's scale must be more than 1/128 of the operand's");
  return centeredKernel(result, [=](int32_t x) {
    const auto fine = static_cast<int16_t>(x * 128);
    // The last doubling comes after the product, so that saturating early does no harm.
    const int before = std::max(toThirds.exponent - 1, 0);
    const int16_t product = math::fixedProduct(math::timesPowerOfTwo(fine, before), toThirds.shortSignificand());
    const int32_t gate = (math::timesPowerOfTwo(product, toThirds.exponent - before) + 32768) >> 1;
    const int32_t gated = gate * math::fixedProduct(fine, toResult.shortSignificand()) / 32768;
    return math::timesPowerOfTwo(gated, toResult.exponent);
  });
}

Kernel hardSwish(OpView& op) {
  if (isQuantized(op)) return quantizedHardSwish(op);
  return elementwiseKernel(Elementwise::unary([]<Real T>(T x) { return x * std::clamp<T>(x + 3, 0, 6) / 6; }));
}

// The exponent of a scale that is within a thousandth of an octave of a power of two.
std::optional<int> binaryExponent(float scale) {
  const double octaves = std::log2(scale);
  return std::abs(octaves - std::round(octaves)) < 1e-3 ? std::optional<int>(std::lround(octaves)) : std::nullopt;
}

// Scales int16 to the table's units. Scales from 2^-12 to 2^`coarsestExact` are taken as exact powers of two; the
// others get a factor of 15 bits, rounded down.
Kernel throughLogisticTable(const OpView& op, int16_t (*function)(int32_t), int coarsestExact) {
  const Affine result = resultAffine(op);
  verify(binaryExponent(result.scale) == -15, "the result's scale must be 1/32768");
  const float scale = operandAffine(op).scale;
  const int exponent = binaryExponent(scale).value_or(0);
  const bool exact = exponent >= -12 && exponent <= coarsestExact;
  double factor = 3 * 4096 * (exact ? std::ldexp(1, exponent) : double{scale});
  int shift = 0;
  for (; factor <= 32767.0 / 2 && shift <= 30; ++shift) factor *= 2;
  const auto whole = static_cast<int64_t>(std::min<double>(factor, INT32_MAX));
  return centeredKernel(result, [=](int32_t x) {
    return function(math::saturate<int32_t>((x * whole + (int64_t{1} << shift >> 1)) >> shift));
  });
}

Kernel logistic(OpView& op) {
  if (!isQuantized(op)) {
    return elementwiseKernel(Elementwise::unary([]<Real T>(T x) {
      return x < -9 ? static_cast<T>(std::exp(wide(x))) : 1 / (1 + static_cast<T>(std::exp(wide(-x))));
    }));
  }
  expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
  if (op.resultType().element.bits() == 16) return throughLogisticTable(op, math::tabulatedLogistic, -12);
  verify(resultAffine(op).scale == 1.0F / 256, "the result's scale must be 1/256");
  return tabulatedKernel(op, [](float x) { return 1 / (1 + static_cast<float>(std::exp(wide(-x)))); });
}

Kernel tanh(OpView& op) {
  if (!isQuantized(op)) return elementwiseKernel(math::realFunctions().tanh);
  expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
  if (op.resultType().element.bits() == 16) return throughLogisticTable(op, math::tabulatedTanh, -11);
  return tabulatedKernel(op, [](float x) { return static_cast<float>(std::tanh(wide(x))); });
}

Kernel elu(OpView& op) {
  const auto function = []<Real T>(T x) { return x < 0 ? static_cast<T>(std::expm1(wide(x))) : x; };
  if (!isQuantized(op)) return elementwiseKernel(Elementwise::unary(function));
  expectStorage(op, 1, {dtype::i8});
  return tabulatedKernel(op, function);
}

Kernel gelu(OpView& op) {
  const auto function = [approximate = op.attr("approximate", false)]<Real T>(T x) {
    if (!approximate) return T{0.5} * x * static_cast<T>(std::erfc(wide(x * static_cast<T>(-std::sqrt(0.5)))));
    const T cubic = std::fma(static_cast<T>(0.044715) * x * x, x, x);
    return T{0.5} * x * (1 + static_cast<T>(std::tanh(wide(static_cast<T>(std::sqrt(2 / std::numbers::pi)) * cubic))));
  };
  if (!isQuantized(op)) return elementwiseKernel(Elementwise::unary(function));
  expectStorage(op, 1, {dtype::i8, dtype::u8});
  return tabulatedKernel(op, function);
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflActivation(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  using namespace tfl;
  ops.add("tfl.elu", elu, Accuracy::one | bendsAt({0}));
  ops.add("tfl.gelu", gelu, Accuracy::one);
  ops.add("tfl.hard_swish", hardSwish, Accuracy::element | bendsAt({-3, 3}));
  ops.add("tfl.leaky_relu", leakyRelu, bendsAt({0}));
  ops.add("tfl.logistic", logistic, Accuracy::element);
  ops.add("tfl.prelu", prelu, bendsAt({0}));
  ops.add("tfl.relu", clamping(kRelu), bendsAt({0}));
  ops.add("tfl.relu6", relu6, bendsAt({0, 6}));
  ops.add("tfl.relu_0_to_1", clamping({0, 1}), bendsAt({0, 1}));
  ops.add("tfl.relu_n1_to_1", clamping(kReluN1To1), bendsAt({-1, 1}));
  ops.add("tfl.tanh", tfl::tanh, Accuracy::element);
}

}  // namespace assay
