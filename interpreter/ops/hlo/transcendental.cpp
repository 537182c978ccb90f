// Elementwise transcendental functions, evaluated in f64 and rounded once.
#include "interpreter/math/transcendental.h"

#include "interpreter/math/scalar.h"
#include "interpreter/math/special.h"
#include "interpreter/ops/hlo/elementwise.h"
#include "interpreter/ops/hlo/targets.h"

namespace assay {
namespace hlo {
namespace {

using math::wide;

double exponential(double x) { return std::exp(x); }
// XLA multiplies by the sine and cosine, which an infinite angle does not have, however small the modulus.
Complex128 exponential(Complex128 z) { return std::isinf(z.imag()) ? Complex128(NAN, NAN) : std::exp(z); }

double cubeRoot(double x) { return std::cbrt(x); }
Complex128 cubeRoot(Complex128 z) {
  const double angle = std::arg(z) / 3;
  return std::cbrt(std::abs(z)) * Complex128(std::cos(angle), std::sin(angle));
}

double arcTangent(double y, double x) { return std::atan2(y, x); }
Complex128 arcTangent(Complex128 y, Complex128 x) {
  const Complex128 i(0, 1);
  return -i * std::log((x + i * y) / std::sqrt(x * x + y * y));
}

struct Power {
  template <Real T>
  double operator()(T x, T y) const {
    return math::realPower(x, y);
  }
  template <Complex T>
  Complex128 operator()(T x, T y) const {
    if (y == T() || x == T(1)) return 1;
    if (x == T() && y.imag() == 0 && y.real() > 0) return 0;
    return std::exp(wide(y) * std::log(wide(x)));
  }
  // A negative power is the integer part of the reciprocal.
  template <Integer T>
  T operator()(T x, T y) const {
    if constexpr (std::is_signed_v<T>) {
      if (y < 0 && x != 1 && x != -1) return 0;
    }
    return math::integerPower(x, y);
  }
};

}  // namespace
}  // namespace hlo

void addHloTranscendental(Registry& ops) {
  using namespace hlo;
  const Registry::Shared all(ops, Flow::elementwise | Accuracy::element);
  const auto addFunction = [&](std::string_view name, auto function, const OpFacts& facts = {}) {
    addUnary(ops, name, [=](Inexact auto x) { return function(wide(x)); }, facts, {.hasAccuracy = true});
  };
  const auto addVectorized = [&](std::string_view name, auto function, const OpFacts& facts = {}) {
    addUnary(ops, name, function, facts, {.hasAccuracy = true});
  };
  using math::byWidth;
  addVectorized("exponential", byWidth<math::narrow::exp>([](Inexact auto x) { return exponential(wide(x)); }));
  addFunction("exponential_minus_one", [](auto x) { return math::expm1(x); });
  addVectorized("log", byWidth<math::narrow::log>([](Inexact auto x) { return std::log(wide(x)); }),
                needsNonNegative({0}));
  addFunction("log_plus_one", [](auto x) { return math::log1p(x); });
  addVectorized("logistic", byWidth<math::narrow::logistic>([](Inexact auto x) { return math::logistic(wide(x)); }));
  addFunction("sqrt", [](auto x) { return std::sqrt(x); }, needsNonNegative({0}));
  addFunction("rsqrt", [](auto x) { return 1.0 / std::sqrt(x); }, needsNonNegative({0}));
  addFunction("cbrt", [](auto x) { return cubeRoot(x); });
  addFunction("sine", [](auto x) { return std::sin(x); });
  addFunction("cosine", [](auto x) { return std::cos(x); });
  addFunction("tan", [](auto x) { return std::tan(x); });
  addVectorized("tanh", byWidth<math::narrow::tanh>([](Inexact auto x) { return std::tanh(wide(x)); }));
  addBinary(ops, "atan2", []<Inexact T>(T y, T x) { return arcTangent(wide(y), wide(x)); }, Accuracy::angle);
  addBinary(ops, "power", Power());
  for (const std::string_view name : kSharedWithChlo) {
    ops.add(concat("mhlo.", name), [=](OpView& op) { return bindAs(op, concat("chlo.", name)); }, {.types = kInexact});
  }
}

}  // namespace assay
