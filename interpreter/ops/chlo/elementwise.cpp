// CHLO's functions of each element.
#include "interpreter/ops/elementwise.h"

#include <cmath>
#include <numbers>

#include <llvm/ADT/APFloat.h>

#include "interpreter/math/special.h"
#include "interpreter/math/transcendental.h"
#include "interpreter/ops/hlo/constraints.h"

namespace assay {
namespace {

using namespace hlo;
using math::Elementwise;
using math::wide;

// exp(x) / 2 as XLA computes it, which rounds the exponent. StableHLO's suite expects the error that this leaves.
template <Real T>
T halfExp(T x) {
  return static_cast<T>(std::exp(wide(x - std::numbers::ln2_v<T>)));
}

struct Sinh {
  double operator()(Real auto x) const { return std::abs(x) < 1 ? std::sinh(wide(x)) : halfExp(x) - halfExp(-x); }
  Complex128 operator()(Complex auto z) const { return std::sinh(wide(z)); }
};

struct Cosh {
  double operator()(Real auto x) const { return halfExp(x) + halfExp(-x); }
  Complex128 operator()(Complex auto z) const { return std::cosh(wide(z)); }
};

struct Square {
  template <Real T>
  T operator()(T x) const {
    return x * x;
  }
  // Factored, so that the real part neither cancels nor overflows early.
  Complex128 operator()(Complex auto z) const {
    const double x = z.real();
    const double y = z.imag();
    return {std::isfinite(x) && std::abs(x) == std::abs(y) ? 0 : (x - y) * (x + y), 2 * (x * y)};
  }
};

// What CHLO's lowerings of asin and acos share: asin(z) = atan2(re z, re w) ± i im w.
Complex128 asinAcosKernel(Complex128 z) {
  return {(std::sqrt(1.0 - z) * std::sqrt(1.0 + z)).real(), std::abs(std::asin(z).imag())};
}

struct HighProduct {
  template <Integer T>
  T operator()(T x, T y, math::Width width) const {
    using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    return static_cast<T>(static_cast<Wide>(x) * y >> width.bits);
  }
};

// The step depends on the element type, which a scalar function does not see.
Tensor nextAfter(const Tensor& x, const Tensor& toward) {
  std::vector<double> values = toVector<double>(x);
  const std::vector<double> targets = toVector<double>(toward);
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isunordered(values[i], targets[i])) {
      values[i] = NAN;
    } else if (values[i] == targets[i]) {
      values[i] = targets[i];
    } else {
      llvm::APFloat number(values[i]);
      bool inexact = false;
      number.convert(x.type().semantics(), llvm::APFloat::rmNearestTiesToEven, &inexact);
      number.next(/*nextDown=*/targets[i] < values[i]);
      values[i] = number.convertToDouble();
    }
  }
  return fromVector(x.type(), x.shape(), values);
}

// The operands have one type. So has the result, unless `result` gives its element type.
void addKernel(Registry& ops, std::string name, const Kernel& kernel, TypeSet types, const OpFacts& facts = {},
               ElementType result = dtype::none) {
  const auto rule = [result](const TensorTypes& in) {
    verifyCompatibleElements(in.front().element, in.back().element, "the operands");
    return TensorTypes{{result == dtype::none ? in[0].element : result, mergeShapes(in, "the operands")}};
  };
  ops.add(std::move(name), Binder([=](OpView& op) { return constrained(op, rule, kernel); }), {.types = types},
          Flow::elementwise | facts);
}

void addFunction(Registry& ops, std::string_view name, const Elementwise& function, const OpFacts& facts = {},
                 ElementType result = dtype::none) {
  addKernel(ops, concat("chlo.", name), elementwiseKernel(function), function.types(), facts, result);
}

}  // namespace

void addChloElementwise(Registry& ops) {
  addFunction(ops, "_asin_acos_kernel", Elementwise::unary([](Complex auto z) { return asinAcosKernel(z); }),
              Accuracy::element);
  addFunction(ops, "acos", Elementwise::unary([](Inexact auto x) { return std::acos(wide(x)); }), Accuracy::element);
  addFunction(ops, "acosh", Elementwise::unary([](Inexact auto x) { return std::acosh(wide(x)); }), Accuracy::element);
  addFunction(ops, "asin", Elementwise::unary([](Inexact auto x) { return std::asin(wide(x)); }), Accuracy::element);
  addFunction(ops, "asinh", Elementwise::unary([](Inexact auto x) { return std::asinh(wide(x)); }), Accuracy::element);
  addFunction(ops, "atan", Elementwise::unary([](Inexact auto x) { return std::atan(wide(x)); }), Accuracy::element);
  addFunction(ops, "atanh", Elementwise::unary([](Inexact auto x) { return std::atanh(wide(x)); }), Accuracy::element);
  addFunction(ops, "bessel_i1e", Elementwise::unary([](Real auto x) { return math::besselI1e(x); }), Accuracy::element);
  addFunction(
      ops, "conj",
      Elementwise::unary(math::Overloaded{[](Real auto x) { return x; }, [](Complex auto z) { return std::conj(z); }}));
  addFunction(ops, "cosh", Elementwise::unary(Cosh()), Accuracy::element);
  addFunction(ops, "digamma", Elementwise::unary([](Real auto x) { return math::digamma(x); }), Accuracy::one);
  addFunction(ops, "erf", math::realFunctions().erf, Accuracy::element);
  addFunction(ops, "erf_inv", Elementwise::unary([](Real auto x) { return math::erfinv(x); }), Accuracy::element);
  addFunction(ops, "erfc", math::realFunctions().erfc, Accuracy::element);
  addFunction(ops, "is_inf", Elementwise::unary([](Real auto x) { return std::isinf(x); }), {}, dtype::i1);
  addFunction(ops, "is_neg_inf", Elementwise::unary([](Real auto x) { return std::isinf(x) && x < 0; }), {}, dtype::i1);
  addFunction(ops, "is_pos_inf", Elementwise::unary([](Real auto x) { return std::isinf(x) && x > 0; }), {}, dtype::i1);
  addFunction(ops, "lgamma", Elementwise::unary([](Real auto x) { return math::lgamma(x); }), Accuracy::one);
  addFunction(ops, "mulhi", Elementwise::binary(HighProduct()));
  addFunction(ops, "polygamma", Elementwise::binary([](Real auto n, Real auto x) { return math::polygamma(n, x); }),
              Accuracy::one);
  addFunction(ops, "sinh", Elementwise::unary(Sinh()), Accuracy::element);
  addFunction(ops, "square", Elementwise::unary(Square()));
  addFunction(ops, "tan", Elementwise::unary([](Inexact auto x) { return std::tan(wide(x)); }), Accuracy::element);
  addFunction(ops, "zeta", Elementwise::binary([](Real auto x, Real auto q) { return math::zeta(x, q); }),
              Accuracy::one);
  addKernel(ops, "mhlo.mulhi", elementwiseKernel(Elementwise::binary(HighProduct())), kInteger);
  addKernel(ops, "chlo.next_after", nextAfter, kReal, Fact::readsBits);
}

}  // namespace assay
