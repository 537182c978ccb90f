// The `complex` dialect. Sums and products round as their formulas do; the rest is evaluated in f64 and rounded once.
#include <cmath>
#include <cstring>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/special.h"
#include "interpreter/ops/upstream/fast_math.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/wide_integer.h"

namespace assay {
namespace {

using math::Elementwise;
using math::wide;

// Without C's recovery of infinities.
template <Complex T>
T product(T x, T y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

Complex128 power(Complex128 x, Complex128 y) {
  if (y == 0.0 || x == 1.0) return 1;
  return x == 0.0 && y.real() > 0 ? 0 : std::exp(y * std::log(x));
}

// Zero has no logarithm, and so no agreed power but a real one that is not negative.
Tensor powers(const Tensor& base, const Tensor& exponent) {
  Tensor result = Elementwise::binary([]<Complex T>(T x, T y) { return power(x, y); })(base, exponent);
  markWhere(result, Mark::free, [&](int64_t at) {
    const auto y = elementAt<Complex128>(exponent, at);
    return elementAt<Complex128>(base, at) == 0.0 && (y.imag() != 0 || y.real() < 0);
  });
  return result;
}

// By squaring, so that the powers of small whole numbers are exact.
Complex128 integerPower(Complex128 base, int64_t exponent) {
  std::optional<Complex128> result;
  for (uint64_t left = exponent < 0 ? 0 - static_cast<uint64_t>(exponent) : exponent; left != 0; left >>= 1) {
    if ((left & 1) != 0) result = result ? *result * base : base;
    base *= base;
  }
  return exponent < 0 ? 1.0 / *result : result.value_or(1);
}

Tensor integerPowers(const Tensor& base, const Tensor& exponent) {
  std::vector<Complex128> values = toVector<Complex128>(base);
  for (size_t at = 0; const int64_t each : integers(upstream::readAs(exponent, true))) {
    values[at] = integerPower(values[at], each);
    ++at;
  }
  return fromVector(base.type(), base.shape(), values);
}

Complex128 arcTangent(Complex128 y, Complex128 x) {
  const Complex128 i(0, 1);
  return -i * std::log((x + i * y) / std::sqrt(x * x + y * y));
}

// By their bits, since a conversion would make a signalling NaN quiet.
Kernel constant(OpView& op) {
  const auto parts = op.attr<std::vector<ir::Attribute>>("value");
  Tensor value(op.resultType().element);
  for (size_t i = 0; i < 2; ++i) {
    const Tensor part = convert(parts.at(i).as<Tensor>(), value.type().component());
    std::memcpy(static_cast<std::byte*>(value.mutableData()) + i * part.byteSize(), part.data(), part.byteSize());
  }
  return giving(op, value);
}

// The real part has the low bits.
Kernel bitcast(OpView& op) {
  return [type = op.resultType().element](const Tensor& x) {
    if (type.isPlain() && x.type().isPlain()) return x.retyped(type);
    Tensor result = Tensor::uninitialized(type, x.shape());
    void* const out = result.mutableData();
    for (int64_t at = 0; at < x.size(); ++at) {
      if (isWide(type)) {
        const auto part = [&](int64_t which) { return loadBits(dtype::f64, x.data(), 2 * at + which); };
        storeBits(part(1).concat(part(0)), type, out, at);
        continue;
      }
      const llvm::APInt bits = loadBits(x.type(), x.data(), at);
      for (const int which : {0, 1}) storeBits(bits.extractBits(64, 64 * which), dtype::f64, out, 2 * at + which);
    }
    return result;
  };
}

void add(Registry& ops, std::string_view name, const Elementwise& function, const OpFacts& facts = {}) {
  ops.add(concat("complex.", name), [function](OpView& op) { return upstream::checked(op, function); }, facts);
}

Elementwise unary(Complex128 (*function)(Complex128)) {
  return Elementwise::unary([function](Complex auto z) { return function(z); });
}

Elementwise binary(Complex128 (*function)(Complex128, Complex128)) {
  return Elementwise::binary([function]<Complex T>(T x, T y) { return function(x, y); });
}

void addApproximate(Registry& ops) {
  const Registry::Shared all(ops, Accuracy::element);
  add(ops, "abs", Elementwise::unary([](Complex auto z) { return std::abs(wide(z)); }));
  add(ops, "angle", Elementwise::unary([](Complex auto z) { return std::arg(wide(z)); }));
  add(ops, "atan2", binary(arcTangent), Accuracy::angle);
  add(ops, "cos", unary([](Complex128 z) { return std::cos(z); }));
  add(ops, "div", binary([](Complex128 x, Complex128 y) { return x / y; }), dividesBy({1}));
  add(ops, "exp", unary([](Complex128 z) { return std::exp(z); }));
  add(ops, "expm1", unary([](Complex128 z) { return math::expm1(z); }));
  add(ops, "log", unary([](Complex128 z) { return std::log(z); }), Accuracy::one);
  add(ops, "log1p", unary([](Complex128 z) { return math::log1p(z); }));
  ops.add("complex.pow", [](OpView& op) { return upstream::checked(op, Kernel(powers)); });
  ops.add("complex.powi", [](OpView& op) { return upstream::checked(op, Kernel(integerPowers)); });
  add(ops, "rsqrt", unary([](Complex128 z) { return 1.0 / std::sqrt(z); }));
  add(ops, "sign", unary([](Complex128 z) { return z == 0.0 ? z : z / std::abs(z); }));
  add(ops, "sin", unary([](Complex128 z) { return std::sin(z); }));
  add(ops, "sqrt", unary([](Complex128 z) { return std::sqrt(z); }));
  add(ops, "tan", unary([](Complex128 z) { return std::tan(z); }));
  add(ops, "tanh", unary([](Complex128 z) { return std::tanh(z); }));
}

}  // namespace

void addComplex(Registry& ops) {
  ops.add("complex.constant", constant, Fact::constant);
  const Registry::Shared all(ops, Flow::elementwise);
  addApproximate(ops);
  add(ops, "add", Elementwise::binary([]<Complex T>(T x, T y) { return x + y; }), Fact::sum);
  ops.add("complex.bitcast", bitcast, Fact::readsBits);
  add(ops, "conj", Elementwise::unary([](Complex auto z) { return std::conj(z); }));
  add(ops, "create", Elementwise::binary([]<Real T>(T x, T y) { return std::complex<T>(x, y); }));
  add(ops, "eq", Elementwise::binary([]<Complex T>(T x, T y) { return x == y; }), Fact::comparison);
  add(ops, "im", Elementwise::unary([](Complex auto z) { return z.imag(); }));
  add(ops, "mul", Elementwise::binary([]<Complex T>(T x, T y) { return product(x, y); }));
  add(ops, "neg", Elementwise::unary([](Complex auto z) { return -z; }));
  add(ops, "neq", Elementwise::binary([]<Complex T>(T x, T y) { return x != y; }), Fact::comparison);
  add(ops, "re", Elementwise::unary([](Complex auto z) { return z.real(); }));
  add(ops, "sub", Elementwise::binary([]<Complex T>(T x, T y) { return x - y; }), Fact::sum);
}

}  // namespace assay
