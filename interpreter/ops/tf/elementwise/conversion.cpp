// Changes of element type: casts, and complex numbers to and from their parts.
#include <algorithm>
#include <bit>
#include <cstring>

#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/truncation.h"

namespace assay {
namespace {

constexpr TypeSet kCastable = kBoolean | kNumeric | kQint;

// Zeroes the bits of the significand that a float of `precision` bits lacks.
template <Inexact T>
T chopped(T x, int precision) {
  if constexpr (Complex<T>) {
    return {chopped(x.real(), precision), chopped(x.imag(), precision)};
  } else {
    using Bits = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
    const int lost = std::numeric_limits<T>::digits - precision;
    return std::isnan(x) ? x : std::bit_cast<T>(std::bit_cast<Bits>(x) >> lost << lost);
  }
}

// Only an f32 is truncated on its way to bf16.
bool truncates(ElementType from, ElementType to) {
  return from.is(kInexact) && to.is(kInexact) && from.precision() > to.precision() &&
         (to != dtype::bf16 || from == dtype::f32);
}

bool isSingleOrDouble(ElementType type) { return type.is(kInexact) && type.component().bits() >= 32; }

Tensor cast(Tensor x, ElementType to, bool truncate) {
  const ElementType from = x.type();
  if (from == to) return x;
  if (!from.is(kCastable) || !to.is(kCastable)) unsupported("TensorFlow has no cast from ", from, " to ", to);
  if (truncate && truncates(from, to)) {
    x = math::Elementwise::unary([&](Inexact auto value) { return chopped(value, to.precision()); })(x);
  }
  if (to.is(kBoolean)) return convert(tf::flushDenormals(convert(x, from.component())), to);
  // TensorFlow reaches the 16-bit floats through f32, and so rounds twice.
  if (to == dtype::f16 || to == dtype::bf16) return convert(convert(x, dtype::f32), to);
  if (isSingleOrDouble(from) && isSingleOrDouble(to) && from.component() != to.component()) {
    return tf::flushDenormals(convert(tf::flushDenormals(x), to));
  }
  return markingOverflows(convert(x, to), x);
}

Kernel bindCast(OpView& op) {
  return [to = op.resultType().element, truncate = op.attr("Truncate", false)](const Tensor& x) {
    return cast(x, to, truncate);
  };
}

// The last axis holds the narrower elements that make one wider element, the least significant first.
Kernel bitcast(OpView& op) {
  const ElementType to = op.resultType().element;
  verify(to.is(kNumeric | kQint), "cannot give elements of type ", to);
  if (std::min(to.bits(), op.operandType(0).element.bits()) < 8) unsupported("elements narrower than a byte");
  return [to](const Tensor& x) {
    const int width = x.type().bytes();
    if (width == to.bytes()) return x.retyped(to);
    Shape shape = x.shape();
    if (width > to.bytes()) {
      shape.push_back(width / to.bytes());
    } else {
      require(x.rank() > 0 && shape.back() == to.bytes() / width, "the last axis of ", x, " does not make one ", to);
      shape.pop_back();
    }
    Tensor result = Tensor::uninitialized(to, std::move(shape));
    if (x.size() > 0) std::memcpy(result.mutableData(), x.data(), x.byteSize());
    return result;
  };
}

}  // namespace

void addTfConversion(Registry& ops) {
  addElementwise(ops, "tf.Angle", tf::unary([](Complex auto z) { return std::arg(math::wide(z)); }), Accuracy::element);
  ops.add("tf.Bitcast", bitcast, {.types = kNumeric | kQint}, bitcastFacts());
  ops.add("tf.Cast", bindCast, Flow::elementwise | Fact::conversion);
  addBinary(ops, "tf.Complex", [](Real auto real, Real auto imaginary) { return std::complex(real, imaginary); });
  addElementwise(ops, "tf.ComplexAbs", tf::unary([](Complex auto z) { return std::abs(math::wide(z)); }),
                 Accuracy::element);
  ops.add("tf.Conj", tf::conjugate, {.types = kComplex}, Flow::elementwise);
  addUnary(ops, "tf.Imag", [](Complex auto z) { return z.imag(); });
  addUnary(ops, "tf.Real", [](Complex auto z) { return z.real(); });
}

}  // namespace assay
