// Dense layers and matrix products.
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/decompose.h"
#include "interpreter/ops/tfl/layer.h"

namespace assay::tfl {
namespace {

Kernel fullyConnected(OpView& op) {
  if (op.choice("weights_format", {"DEFAULT", "SHUFFLED4x16INT8"}, "DEFAULT") != 0) unsupported("shuffled weights");
  const Layer layer(op, fusedClamp(op), {.channelAxis = 0, .asymmetric = op.attr("asymmetric_quantize_inputs", false)});
  return [layer, keepsRank = op.attr("keep_num_dims", false)](const Tensor& x, const Tensor& weights,
                                                              const Tensor* bias) {
    math::requireRank(weights, 2, "the weights");
    const int64_t depth = weights.dim(1);
    // The input is cut into rows of that depth, whatever its shape, unless its rank is kept.
    const bool byLastAxis = keepsRank || depth == 0;
    require(byLastAxis ? x.dim(-1) == depth : x.size() % depth == 0, x, " has no rows of ", depth, " elements");
    Shape shape = byLastAxis ? Shape(x.shape().begin(), x.shape().end() - 1) : Shape{x.size() / depth};
    const Tensor rows = layer.convolve(x.reshaped({elementCount(shape), depth}), weights, bias, {.filterAxes = {1, 0}});
    shape.push_back(weights.dim(0));
    return keepsRank ? rows.reshaped(shape) : rows;
  };
}

Kernel batchMatmul(OpView& op) {
  const math::Transposed transposed{op.attr("adj_x", false), op.attr("adj_y", false)};
  const bool asymmetric = op.attr("asymmetric_quantize_inputs", false);
  const ElementType result = op.resultType().element;
  if (result == dtype::i32 && op.operandType(0).element == dtype::i8 && op.operandType(1).element == dtype::i8) {
    return [=](const Tensor& x, const Tensor& y) { return math::matrixProduct(x, y, result, transposed); };
  }
  const Layer layer(op, {}, {.asymmetric = asymmetric});
  return [layer, transposed](const Tensor& x, const Tensor& y) {
    return layer(transposed.lhs ? math::transposeMatrices(x) : x, y, nullptr,
                 [&](const Tensor& lhs, const Tensor& rhs, ElementType type) {
                   return math::matrixProduct(lhs, rhs, type, {.rhs = transposed.rhs});
                 });
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflDense(Registry& ops) {
  ops.add("tfl.batch_matmul", tfl::batchMatmul, contracts(0, 1));
  ops.add("tfl.fully_connected", tfl::fullyConnected, contracts(0, 1, {2}) | tfl::fusesClamp());
}

}  // namespace assay
