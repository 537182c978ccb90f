// Functions of one element, other than activations.
#include <cmath>

#include "interpreter/math/transcendental.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/tfl/quantized.h"
#include "interpreter/value/marks.h"

namespace assay::tfl {
namespace {

using math::Elementwise;
using math::wide;

// An op that TFLite has for plain elements only.
template <class Function>
void addPlain(Registry& ops, std::string name, Function function, const OpFacts& facts = {}) {
  const Registry::Shared all(ops, facts);
  ops.add(std::move(name), [loop = Elementwise::unary(function)](OpView& op) {
    if (isQuantized(op)) refuseTypes(op);
    return elementwiseKernel(loop);
  });
}

// The size of the least integer overflows in TFLite's C++, which then gives what its compiler chose.
Tensor plainAbs(const Tensor& x) {
  static const auto kSize = Elementwise::unary(
      math::Overloaded{[](Real auto y) { return std::abs(y); }, [](Integer auto y) { return y > 0 ? y : 0 - y; }});
  Tensor sizes = kSize(x);
  if (x.type().is(kSigned))
    markWhere(sizes, Mark::free, [&](int64_t at) { return elementAt<int64_t>(x, at) == x.type().lowestInteger(); });
  return sizes;
}

Kernel abs(OpView& op) {
  if (!isQuantized(op)) return plainAbs;
  expectStorage(op, 1, {dtype::i8, dtype::i16});
  const Affine result = resultAffine(op);
  const Multiplier toResult = Multiplier::of(operandAffine(op).scale / result.scale);
  return centeredKernel(result, [toResult](int32_t x) { return toResult(std::abs(x)); });
}

Kernel exp(OpView& op) {
  if (!isQuantized(op)) return elementwiseKernel(math::realFunctions().exp);
  expectStorage(op, 1, {dtype::i8, dtype::i16});
  return tabulatedKernel(op, [](float x) { return static_cast<float>(std::exp(wide(x))); });
}

Kernel log(OpView& op) {
  if (!isQuantized(op)) return elementwiseKernel(math::realFunctions().log);
  expectStorage(op, 1, {dtype::i8, dtype::i16});
  const Affine result = resultAffine(op);
  const float lowest = static_cast<float>(result.min - result.zeroPoint) * result.scale;
  return tabulatedKernel(
      op, [lowest](float x) { return x > 0 ? static_cast<float>(std::log(wide(x))) : lowest; },
      /*roundsSpanOnce=*/true);
}

Kernel rsqrt(OpView& op) {
  if (!isQuantized(op)) return elementwiseKernel(Elementwise::unary([](Real auto x) { return 1 / std::sqrt(x); }));
  expectStorage(op, 1, {dtype::i8, dtype::i16});
  const Affine result = resultAffine(op);
  if (result.type.bits() == 16) {
    const Kernel table =
        tabulatedKernel(op, [highest = 32767 * result.scale](float x) { return x > 0 ? 1 / std::sqrt(x) : highest; });
    return Kernel::raw(table.arity(), [table](const Call& call) {
      for (const int16_t x : call.operand(0).elements<int16_t>()) require(x >= 0, "a quantized operand is negative");
      table.invoke(call);
    });
  }
  const Multiplier toResult = Multiplier::of(1.0 / (std::sqrt(operandAffine(op).scale) * result.scale));
  return centeredKernel(result, [toResult](int32_t x) {
    constexpr int kFractionBits = 20;
    require(x >= 0, "a quantized operand is negative");
    if (x == 0) return INT32_MAX;
    return toResult.shifted(-kFractionBits)(math::fixedInverseRoot(x).shifted(kFractionBits)(1));
  });
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflUnary(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  using namespace tfl;
  ops.add("tfl.abs", tfl::abs, bendsAt({0}));
  addPlain(ops, "tfl.ceil", [](Real auto x) { return std::ceil(x); }, Fact::rounding);
  addPlain(ops, "tfl.complex_abs", [](Complex auto x) { return std::abs(wide(x)); }, Accuracy::element);
  addPlain(ops, "tfl.cos", [](Real auto x) { return std::cos(wide(x)); }, Accuracy::element);
  ops.add("tfl.exp", tfl::exp, Accuracy::element);
  addPlain(ops, "tfl.floor", [](Real auto x) { return std::floor(x); }, Fact::rounding);
  addPlain(ops, "tfl.imag", [](Complex auto x) { return x.imag(); });
  ops.add("tfl.log", tfl::log, Accuracy::element | needsNonNegative({0}));
  addPlain(ops, "tfl.neg", [](Ordered auto x) { return -x; });
  addPlain(ops, "tfl.real", [](Complex auto x) { return x.real(); });
  addPlain(ops, "tfl.round", [](Real auto x) { return std::nearbyint(x); }, Fact::rounding);
  ops.add("tfl.rsqrt", rsqrt, Accuracy::element | needsNonNegative({0}));
  // NaN gives 0.
  addPlain(ops, "tfl.sign", []<Ordered T>(T x) { return x > 0 ? T{1} : T{0} - static_cast<T>(x < 0); }, bendsAt({0}));
  addPlain(ops, "tfl.sin", [](Real auto x) { return std::sin(wide(x)); }, Accuracy::element);
  addPlain(ops, "tfl.sqrt", [](Real auto x) { return std::sqrt(x); }, Accuracy::element | needsNonNegative({0}));
  addPlain(ops, "tfl.square", [](Ordered auto x) { return x * x; });
}

}  // namespace assay
