// Activation functions, and the ops that give the gradients of elementwise functions.
#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/special.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

using math::Elementwise;
using math::wide;
using tf::binary;
using tf::unary;

constexpr double kSeluScale = 1.0507009873554804934;
constexpr double kSeluSaturation = 1.7580993408473768599;  // the scale times alpha

template <Inexact T>
T conjugated(T x) {
  if constexpr (Complex<T>) {
    return std::conj(x);
  } else {
    return x;
  }
}

Kernel ofEqualShapes(const Elementwise& function) {
  return [function](const Tensor& gradient, const Tensor& x) {
    math::requireSameShape(gradient, x);
    return function(gradient, x);
  };
}

// The function takes the incoming gradient, then the activation's input or output.
void addActivationGradient(Registry& ops, std::string name, const Elementwise& function, const OpFacts& facts = {}) {
  ops.add(std::move(name), ofEqualShapes(function), {.types = function.types()}, facts);
}

// The function takes the output, then the incoming gradient, which need only have as many elements.
void addOutputGradient(Registry& ops, std::string name, const Elementwise& function, const OpFacts& facts = {}) {
  const auto kernel = [function](const Tensor& y, const Tensor& gradient) {
    require(y.size() == gradient.size(), y, " and ", gradient, " must have as many elements");
    return function(y, gradient.reshaped(y.shape()));
  };
  ops.add(std::move(name), kernel, {.types = function.types()}, facts);
}

// An f32, rounded again to the operand's type.
double leak(OpView& op) {
  return scalarReal(fromScalar(op.operandType(0).element, static_cast<float>(op.attr("alpha", 0.2))));
}

Kernel leakyRelu(OpView& op) {
  return elementwiseKernel(unary([alpha = leak(op)]<Real T>(T x) { return x > 0 ? x : x * static_cast<T>(alpha); }));
}

Kernel leakyReluGradient(OpView& op) {
  return ofEqualShapes(binary([alpha = leak(op)]<Real T>(T g, T x) { return x > 0 ? g : g * static_cast<T>(alpha); }));
}

void addActivations(Registry& ops) {
  const auto selu = [](Real auto x) { return x < 0 ? kSeluSaturation * std::expm1(wide(x)) : kSeluScale * x; };
  const Elementwise relu = unary([]<Ordered T>(T x) { return x <= 0 ? T() : x; });
  addElementwise(ops, "tf.Elu", unary([](Real auto x) { return x < 0 ? std::expm1(wide(x)) : x; }),
                 Accuracy::one | bendsAt({0}));
  ops.add("tf.LeakyRelu", leakyRelu, {.types = kReal}, bendsAt({0}));
  const auto bindRelu = [relu](OpView& op) {
    declareElementwise(op, relu);
    return tf::onStorage(relu);
  };
  ops.add("tf.Relu", bindRelu, {.types = relu.types() | kQint}, bendsAt({0}));
  addElementwise(ops, "tf.Relu6", unary([]<Ordered T>(T x) { return x <= 0 ? T() : std::min(x, T(6)); }),
                 bendsAt({0, 6}));
  addElementwise(ops, "tf.Selu", unary(selu), Accuracy::one | bendsAt({0}));
  addElementwise(ops, "tf.Softplus", unary([](Real auto x) { return math::softplus(x); }), Accuracy::one);
  addElementwise(ops, "tf.Softsign", unary([](Real auto x) { return x / (std::abs(x) + 1); }), Accuracy::element);
}

// Those of Relu and Relu6 multiply by a mask, so a gradient that is not finite gives NaN where the mask is zero.
void addActivationGradients(Registry& ops) {
  const auto selu = []<Real T>(T g, T y) { return g * (y < 0 ? y + T(kSeluSaturation) : T(kSeluScale)); };
  const auto softsign = []<Real T>(T g, T x) { return g / ((std::abs(x) + 1) * (std::abs(x) + 1)); };
  addActivationGradient(ops, "tf.EluGrad", binary([]<Real T>(T g, T y) { return y < 0 ? (y + 1) * g : g; }),
                        bendsAt({0}, 1));
  ops.add("tf.LeakyReluGrad", leakyReluGradient, {.types = kReal}, bendsAt({0}, 1));
  addActivationGradient(ops, "tf.Relu6Grad", binary([]<Ordered T>(T g, T x) { return g * T(x > 0 && x < 6); }),
                        bendsAt({0, 6}, 1));
  addActivationGradient(ops, "tf.ReluGrad", binary([]<Ordered T>(T g, T x) { return g * T(x > 0); }), bendsAt({0}, 1));
  addActivationGradient(ops, "tf.SeluGrad", binary(selu), bendsAt({0}, 1));
  addActivationGradient(ops, "tf.SoftplusGrad", binary([]<Real T>(T g, T x) { return g / (std::exp(-wide(x)) + 1); }),
                        Accuracy::element);
  addActivationGradient(ops, "tf.SoftsignGrad", binary(softsign), Accuracy::element);
}

// Where a derivative can be infinite, a gradient of zero stays zero.
void addOutputGradients(Registry& ops) {
  const Elementwise reciprocal = binary([]<Inexact T>(T y, T g) { return g == T() ? T() : -g * conjugated(y * y); });
  const auto rsqrt = []<Inexact T>(T y, T g) {
    return g == T() ? T() : T(-0.5) * (g * conjugated(y)) * conjugated(y * y);
  };
  const auto sqrt = []<Inexact T>(T y, T g) { return g == T() ? T() : T(0.5) * g / conjugated(y); };
  addOutputGradient(ops, "tf.InvGrad", reciprocal);
  addOutputGradient(ops, "tf.ReciprocalGrad", reciprocal);
  addOutputGradient(ops, "tf.RsqrtGrad", binary(rsqrt), Accuracy::element);
  addOutputGradient(ops, "tf.SigmoidGrad", binary([]<Inexact T>(T y, T g) { return g * y * (T(1) - y); }),
                    Accuracy::element);
  addOutputGradient(ops, "tf.SqrtGrad", binary(sqrt), Accuracy::element);
  addOutputGradient(ops, "tf.TanhGrad", binary([]<Inexact T>(T y, T g) { return g * (T(1) - y * y); }),
                    Accuracy::element);
}

}  // namespace

void addTfActivations(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  addActivations(ops);
  addActivationGradients(ops);
  addOutputGradients(ops);
}

}  // namespace assay
