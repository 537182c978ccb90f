// Matrix products, Einsum and Cross.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/decompose.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/nn/fusion.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

math::Transposed transposeAttributes(OpView& op) {
  op.ignore({"grad_a", "grad_b"});
  return {op.attr("transpose_a", false), op.attr("transpose_b", false)};
}

Tensor multiply(const Tensor& a, const Tensor& b, ElementType result, math::Transposed transposed) {
  math::requireRank(a, 2, "the left operand");
  math::requireRank(b, 2, "the right operand");
  return math::matrixProduct(a, b, result, transposed);
}

Kernel matMul(OpView& op) {
  return [transposed = transposeAttributes(op)](const Tensor& a, const Tensor& b) {
    math::verifySameType(a, b);
    return multiply(a, b, a.type(), transposed);
  };
}

// The engine may skip a zero that would meet an infinity or NaN.
Kernel sparseMatMul(OpView& op) {
  op.ignore({"a_is_sparse", "b_is_sparse"});
  return [transposed = transposeAttributes(op)](const Tensor& a, const Tensor& b) {
    Tensor product = multiply(a, b, dtype::f32, transposed);
    markWhere(product, Mark::free, [values = product.elements<float>()](int64_t at) { return std::isnan(values[at]); });
    return product;
  };
}

Kernel fusedMatMul(OpView& op) {
  return [transposed = transposeAttributes(op), fusion = Fusion(op)](const Tensor& a, const Tensor& b,
                                                                     const Tensors& arguments) {
    math::verifySameType(a, b);
    return fusion.apply(multiply(a, b, computeType(a.type()), transposed), arguments, Channels(-1), a.type());
  };
}

// The batch axes broadcast from version 2 on, and the three types may differ from version 3 on.
template <int Version>
Kernel batchMatMul(OpView& op) {
  op.ignore({"grad_x", "grad_y"});
  const math::Transposed adjoint{op.attr("adj_x", false), op.attr("adj_y", false)};
  return [adjoint, declared = resultElement(op, kNumeric)](const Tensor& x, const Tensor& y) {
    if (Version < 3) math::verifySameType(x, y);
    Tensor product = math::matrixProduct(adjoint.lhs ? math::conjugate(x) : x, adjoint.rhs ? math::conjugate(y) : y,
                                         Version < 3 ? x.type() : declared, adjoint);
    require(Version > 1 || std::equal(x.shape().begin(), x.shape().end() - 2, y.shape().begin(), y.shape().end() - 2),
            x, " and ", y, " must have the same batch shape");
    return product;
  };
}

Kernel einsum(OpView& op) {
  return [equation = op.attr<std::string>("equation")](const Tensor& first, Tensors operands) {
    for (const Tensor& operand : operands) math::verifySameType(first, operand);
    operands.insert(operands.begin(), first);
    return math::einsum(equation, operands, first.type());
  };
}

Tensor cross(const Tensor& a, const Tensor& b) {
  static const auto kMultiply = math::Elementwise::binary([](Ordered auto x, Ordered auto y) { return x * y; });
  static const auto kSubtract = math::Elementwise::binary([](Ordered auto x, Ordered auto y) { return x - y; });
  math::requireSameShape(a, b);
  require(a.dim(-1) == 3, "the last axis of ", a, " must have 3 elements");
  const auto next = [](const Tensor& x) { return math::takeAlong(x, x.rank() - 1, Ints{1, 2, 0}); };
  return next(kSubtract(kMultiply(a, next(b)), kMultiply(next(a), b)));
}

}  // namespace

void addTfMatMul(Registry& ops) {
  const OpFacts multiplies = contracts(0, 1) | Accuracy::narrowSum;
  ops.add("tf.BatchMatMul", batchMatMul<1>, {.types = kNumeric}, multiplies);
  ops.add("tf.BatchMatMulV2", batchMatMul<2>, {.types = kNumeric}, multiplies);
  ops.add("tf.BatchMatMulV3", batchMatMul<3>, {.types = kNumeric}, multiplies);
  ops.add("tf.Cross", cross, {.types = kInteger | kReal}, alongLast(1, {0, 1}));
  ops.add("tf.Einsum", einsum, {.types = kNumeric}, multiplies);
  ops.add("tf.MatMul", matMul, {.types = kNumeric}, multiplies);
  ops.add("tf.SparseMatMul", sparseMatMul, {.types = kReal}, contracts(0, 1));
  ops.add("tf._FusedMatMul", fusedMatMul, {.types = kReal}, contracts(0, 1) | Flow::whole | Accuracy::one);
}

}  // namespace assay
