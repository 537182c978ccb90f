// One step of the fused GRU, and its gradient. They compute in f64.
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"

namespace assay {
namespace {

using math::Elementwise;

Tensor plus(const Tensor& a, const Tensor& b) {
  return Elementwise::binary([]<Real T>(T x, T y) { return x + y; })(a, b);
}
Tensor minus(const Tensor& a, const Tensor& b) {
  return Elementwise::binary([]<Real T>(T x, T y) { return x - y; })(a, b);
}
Tensor times(const Tensor& a, const Tensor& b) {
  return Elementwise::binary([]<Real T>(T x, T y) { return x * y; })(a, b);
}
Tensor complement(const Tensor& x) { return minus(Tensor::scalar(1.0), x); }
Tensor joined(const Tensor& a, const Tensor& b) { return math::concatenate(Tensors{a, b}, 1); }

Tensors converted(Tensors tensors, ElementType type) {
  for (Tensor& tensor : tensors) tensor = convert(tensor, type);
  return tensors;
}

// The gates are the reset and the update gate, side by side. Any further operands have the state's shape.
struct Gru {
  Gru(const Tensors& given, size_t count) : operands(converted(given, dtype::f64)) {
    verify(given.size() == count, "takes ", counted(count, "operand"), ", got ", given.size());
    math::requireRank(operands[0], 2, "the input");
    inputs = operands[0].dim(1);
    cells = operands[1].dim(1);
    const Shape state{operands[0].dim(0), cells};
    std::vector<Shape> shapes{operands[0].shape(),     state,       {inputs + cells, 2 * cells},
                              {inputs + cells, cells}, {2 * cells}, {cells}};
    shapes.resize(count, state);
    for (size_t i = 0; i < count; ++i)
      require(given[i].shape() == shapes[i], "operand ", i, " must have the shape ", shapes[i], ", got ", given[i]);
  }

  Tensors operands;  // the input, the state, the weights of the gates and of the candidate, and their biases
  int64_t inputs = 0;
  int64_t cells = 0;
};

Tensors step(const Tensors& given) {
  static const auto kLogistic = Elementwise::unary([](Real auto x) { return 1 / (1 + std::exp(-math::wide(x))); });
  static const auto kTanh = Elementwise::unary([](Real auto x) { return std::tanh(math::wide(x)); });
  const Gru gru(given, 6);
  const Tensor& state = gru.operands[1];
  const auto layer = [&](const Tensor& hidden, size_t weights) {
    return plus(math::matrixProduct(joined(gru.operands[0], hidden), gru.operands[weights], dtype::f64),
                gru.operands[weights + 2]);
  };
  const Tensor gates = kLogistic(layer(state, 2));
  const Tensor reset = math::sliceAlong(gates, 1, 0, gru.cells);
  const Tensor update = math::sliceAlong(gates, 1, gru.cells, gru.cells);
  const Tensor candidate = kTanh(layer(times(state, reset), 3));
  return converted({reset, update, candidate, plus(times(update, minus(state, candidate)), candidate)},
                   given[0].type());
}

// Gives the gradients of the input, of the state, and of the sums behind the candidate and the gates.
Tensors stepBack(const Tensors& given) {
  const Gru gru(given, 10);
  const Tensors& all = gru.operands;
  const auto [state, reset, update, candidate, gradient] = std::tie(all[1], all[6], all[7], all[8], all[9]);
  const auto spread = [&](const Tensor& sums, size_t weights) {
    const Tensor both = math::matrixProduct(sums, all[weights], dtype::f64, {.rhs = true});
    return std::pair(math::sliceAlong(both, 1, 0, gru.inputs), math::sliceAlong(both, 1, gru.inputs, gru.cells));
  };
  const Tensor ofCandidate = times(times(gradient, complement(update)), complement(times(candidate, candidate)));
  const auto [inputByCandidate, ofResetState] = spread(ofCandidate, 3);
  const Tensor gates = joined(reset, update);
  const Tensor ofGates = times(joined(times(ofResetState, state), times(gradient, minus(state, candidate))),
                               times(gates, complement(gates)));
  const auto [inputByGates, stateByGates] = spread(ofGates, 2);
  const Tensor ofState = plus(stateByGates, plus(times(ofResetState, reset), times(gradient, update)));
  return converted({plus(inputByGates, inputByCandidate), ofState, ofCandidate, ofGates}, given[0].type());
}

}  // namespace

void addTfGru(Registry& ops) {
  const Registry::Shared all(ops, Fact::orderFree | Accuracy::one);
  constexpr OpTraits kFloats{.types = kReal};
  ops.add("tf.GRUBlockCell", step, kFloats);
  ops.add("tf.GRUBlockCellGrad", stepBack, kFloats);
}

}  // namespace assay
