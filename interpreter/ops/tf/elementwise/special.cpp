// The error, gamma, zeta and Bessel functions, and their relatives.
#include "interpreter/math/special.h"

#include "interpreter/math/axes.h"
#include "interpreter/math/integrals.h"
#include "interpreter/math/transcendental.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

void addSpecial(Registry& ops, std::string name, double (*function)(double), const OpFacts& facts = {}) {
  addElementwise(ops, std::move(name), tf::unary([function](Real auto x) { return function(x); }), facts);
}

void addSpecial(Registry& ops, std::string name, double (*function)(double, double), const OpFacts& facts = {}) {
  addElementwise(ops, std::move(name), tf::binary([function](Real auto x, Real auto y) { return function(x, y); }),
                 facts);
}

// Only scalars broadcast.
Tensor betainc(const Tensor& a, const Tensor& b, const Tensor& x) {
  static const auto kBetainc =
      math::Elementwise::ternary(tf::Flushing{[]<Real T>(T p, T q, T at) { return math::betainc(p, q, at); }});
  for (const auto& [first, second] : {std::pair(&a, &b), std::pair(&a, &x), std::pair(&b, &x)}) {
    if (first->rank() != 0 && second->rank() != 0) math::requireSameShape(*first, *second);
  }
  return kBetainc(a, b, x);
}

}  // namespace

void addTfSpecial(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise | Accuracy::element);
  addSpecial(ops, "tf.BesselI0", math::besselI0);
  addSpecial(ops, "tf.BesselI0e", math::besselI0e);
  addSpecial(ops, "tf.BesselI1", math::besselI1);
  addSpecial(ops, "tf.BesselI1e", math::besselI1e);
  addSpecial(ops, "tf.BesselJ0", math::besselJ0, Accuracy::one);
  addSpecial(ops, "tf.BesselJ1", math::besselJ1, Accuracy::one);
  addSpecial(ops, "tf.BesselK0", math::besselK0);
  addSpecial(ops, "tf.BesselK0e", math::besselK0e);
  addSpecial(ops, "tf.BesselK1", math::besselK1);
  addSpecial(ops, "tf.BesselK1e", math::besselK1e);
  addSpecial(ops, "tf.BesselY0", math::besselY0, Accuracy::one);
  addSpecial(ops, "tf.BesselY1", math::besselY1, Accuracy::one);
  ops.add("tf.Betainc", betainc, {.types = kReal}, Accuracy::one);
  addSpecial(ops, "tf.Dawsn", math::dawson);
  addSpecial(ops, "tf.Digamma", math::digamma, Accuracy::one);
  addElementwise(ops, "tf.Erf", tf::unary(math::byWidth<math::narrow::erf>([](Real auto x) { return std::erf(x); })));
  addElementwise(ops, "tf.Erfc",
                 tf::unary(math::byWidth<math::narrow::erfc>([](Real auto x) { return std::erfc(x); })));
  addSpecial(ops, "tf.Erfinv", math::erfinv);
  addSpecial(ops, "tf.Expint", math::exponentialIntegral, Accuracy::one);
  addSpecial(ops, "tf.FresnelCos", [](double x) { return math::fresnel(x).real(); }, Fact::scalesToLevels);
  addSpecial(ops, "tf.FresnelSin", [](double x) { return math::fresnel(x).imag(); }, Fact::scalesToLevels);
  addSpecial(ops, "tf.Igamma", math::igamma, Accuracy::one);
  addSpecial(ops, "tf.IgammaGradA", math::igammaDerivative, Accuracy::one);
  addSpecial(ops, "tf.Igammac", math::igammac, Accuracy::one);
  addSpecial(ops, "tf.Lgamma", math::lgamma, Accuracy::one);
  addSpecial(ops, "tf.Ndtri", math::ndtri);
  addSpecial(ops, "tf.Polygamma", math::polygamma, Accuracy::one);
  addSpecial(ops, "tf.RandomGammaGrad", math::gammaSampleDerivative, Accuracy::one);
  addSpecial(ops, "tf.Spence", math::spence, Accuracy::one);
  addSpecial(ops, "tf.Zeta", math::zeta, Accuracy::one);
}

}  // namespace assay
