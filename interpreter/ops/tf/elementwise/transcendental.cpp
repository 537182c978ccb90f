// Roots, exponentials, logarithms, and the circular and hyperbolic functions.
#include "interpreter/math/transcendental.h"

#include <algorithm>

#include "interpreter/exec/program.h"
#include "interpreter/exec/shortcuts.h"
#include "interpreter/math/special.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"

namespace assay {
namespace {

// `function` is called on f64 or complex<f64>.
template <class Function>
void addInexact(Registry& ops, std::string name, Function function, const OpFacts& facts = {}) {
  addElementwise(ops, std::move(name), tf::unary([function](Inexact auto x) { return function(math::wide(x)); }),
                 facts);
}

// The same, with a form for narrow floats that vectorises.
template <double (*Narrow)(double), class Function>
void addInexact(Registry& ops, std::string name, Function function, const OpFacts& facts = {}) {
  const auto wider = [function](Inexact auto x) { return function(math::wide(x)); };
  addElementwise(ops, std::move(name), tf::unary(math::byWidth<Narrow>(wider)), facts);
}

constexpr auto kComposable = std::to_array<std::string_view>(
    {"Abs",   "Acos",  "Acosh", "Asin",    "Asinh", "Atan",  "Atanh", "Ceil",       "Cos",  "Cosh",  "Elu",
     "Exp",   "Expm1", "Floor", "Inv",     "Log",   "Log1p", "Neg",   "Reciprocal", "Relu", "Relu6", "Rint",
     "Round", "Rsqrt", "Selu",  "Sigmoid", "Sin",   "Sinh",  "Sqrt",  "Square",     "Tan",  "Tanh"});

// What Grappler makes of a chain of unary ops.
Kernel composition(OpView& op) {
  std::vector<Kernel> steps;
  for (const std::string& name : op.attr<std::vector<std::string>>("op_names")) {
    verify(std::ranges::count(kComposable, name) != 0, quoted(name), " is not an op that can be composed");
    steps.push_back(op.program().registry().find("tf." + name)->bind(op));
  }
  withdrawShortcut(op);
  verify(!steps.empty(), "there must be an op to compose");
  return [steps](Context& context, const Tensor& x) {
    Tensors values{x};
    for (const Kernel& step : steps) values = step.run(context, std::move(values), 1);
    return values;
  };
}

}  // namespace

void addTfTranscendental(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise | Accuracy::element);
  addInexact(ops, "tf.Acos", [](auto x) { return std::acos(x); });
  addInexact(ops, "tf.Acosh", [](auto x) { return std::acosh(x); });
  addInexact(ops, "tf.Asin", [](auto x) { return std::asin(x); });
  addInexact(ops, "tf.Asinh", [](auto x) { return std::asinh(x); });
  addInexact(ops, "tf.Atan", [](auto x) { return std::atan(x); });
  addElementwise(ops, "tf.Atan2", tf::binary([](Real auto y, Real auto x) { return std::atan2(math::wide(y), x); }));
  addInexact(ops, "tf.Atanh", [](auto x) { return std::atanh(x); });
  addInexact(ops, "tf.Cos", [](auto x) { return std::cos(x); });
  addInexact(ops, "tf.Cosh", [](auto x) { return std::cosh(x); });
  addInexact<math::narrow::exp>(ops, "tf.Exp", [](auto x) { return std::exp(x); });
  addInexact(ops, "tf.Expm1", [](auto x) { return math::expm1(x); });
  addInexact<math::narrow::log>(ops, "tf.Log", [](auto x) { return std::log(x); }, needsNonNegative({0}));
  addInexact(ops, "tf.Log1p", [](auto x) { return math::log1p(x); });
  addInexact(ops, "tf.Rsqrt", [](auto x) { return 1.0 / std::sqrt(x); }, needsNonNegative({0}));
  addInexact<math::narrow::logistic>(ops, "tf.Sigmoid", [](auto x) { return math::logistic(x); });
  addInexact(ops, "tf.Sin", [](auto x) { return std::sin(x); });
  addInexact(ops, "tf.Sinh", [](auto x) { return std::sinh(x); });
  addInexact(ops, "tf.Sqrt", [](auto x) { return std::sqrt(x); }, needsNonNegative({0}));
  addInexact(ops, "tf.Tan", [](auto x) { return std::tan(x); });
  addInexact<math::narrow::tanh>(ops, "tf.Tanh", [](auto x) { return std::tanh(x); });
  ops.add("tf._UnaryOpsComposition", composition, {.types = kReal}, Accuracy::one);
}

}  // namespace assay
