#include "interpreter/ops/tf/elementwise/elementwise.h"

#include "interpreter/math/axes.h"

namespace assay::tf {

Tensor flushDenormals(const Tensor& x) {
  static const math::Elementwise kFlush = unary([](Inexact auto value) { return value; });
  return x.type().is(kInexact) ? kFlush(x) : x;
}

Kernel onStorage(const math::Elementwise& function) {
  const auto stored = [](const Tensor& x) { return x.retyped(x.type().storageType()); };
  if (function.arity() == 1) {
    return [=](const Tensor& x) { return x.type().is(kQint) ? function(stored(x)).retyped(x.type()) : function(x); };
  }
  return [=](const Tensor& x, const Tensor& y) {
    if (!x.type().is(kQint)) return function(x, y);
    math::verifySameType(x, y);
    return function(stored(x), stored(y));
  };
}

Tensor conjugate(const Tensor& x) {
  static const auto kConjugate = math::Elementwise::unary([](Complex auto z) { return std::conj(z); });
  return x.type().is(kComplex) ? kConjugate(x) : x;
}

}  // namespace assay::tf
