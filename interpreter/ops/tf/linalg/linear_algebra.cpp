// Decompositions, determinants and linear systems.
#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/bases.h"
#include "interpreter/math/decompose.h"
#include "interpreter/math/matrix_functions.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/schur.h"
#include "interpreter/ops/tf/unspecified.h"

namespace assay {
namespace {

math::Lu factorInvertible(const Tensor& x) {
  math::Lu lu(x);
  require(!lu.singular, "a matrix of ", x, " is singular");
  return lu;
}

// For vectors that were not asked for. Shape inference declares them empty, and the engine's kernels give scalars.
Tensor placeholder(const Type& declared) {
  return tf::unspecifiedZeros(declared.element, declared.shape == Shape{0} ? Shape{0} : Shape{});
}

Tensor determinant(const Tensor& x) { return convert(math::Lu(x).determinant, x.type()); }

Tensors logDeterminant(const Tensor& x) {
  const math::Lu lu(x);
  return {convert(lu.determinantSign, x.type()), convert(lu.logDeterminant, x.type())};
}

Kernel inverse(OpView& op) {
  return [adjoint = op.attr("adjoint", false)](const Tensor& x) {
    const math::Lu lu = factorInvertible(adjoint ? math::adjoint(x) : x);
    if (x.size() == 0) return x;
    const int64_t size = x.dim(-1);
    Tensor identity(dtype::f64, {size, size});
    for (int64_t i = 0; i < size; ++i) identity.mutableElements<double>()[i * size + i] = 1;
    return lu.solve(math::broadcastTo(convert(identity, x.type()), x.shape()));
  };
}

Kernel solve(OpView& op) {
  return [adjoint = op.attr("adjoint", false)](const Tensor& matrix, const Tensor& rhs) {
    math::verifySameType(matrix, rhs);
    const Tensor a = adjoint ? math::adjoint(matrix) : matrix;
    return (rhs.size() == 0 ? math::Lu(a) : factorInvertible(a)).solve(rhs);
  };
}

Kernel triangularSolve(OpView& op) {
  return
      [lower = op.attr("lower", true), adjoint = op.attr("adjoint", false)](const Tensor& matrix, const Tensor& rhs) {
        math::verifySameType(matrix, rhs);
        return math::solveTriangular(adjoint ? math::adjoint(matrix) : matrix, rhs, {.lower = lower != adjoint});
      };
}

Kernel lu(OpView& op) {
  const ElementType indexType = op.resultType(1).element;
  verify(indexType.is(kSigned), "the permutation cannot have elements of type ", indexType);
  return [indexType](const Tensor& x) -> Tensors {
    const math::Lu factored = factorInvertible(x);
    return {convert(factored.factors, x.type()), convert(factored.permutation, indexType)};
  };
}

Kernel qr(OpView& op) {
  return [full = op.attr("full_matrices", false)](Context& context, const Tensor& x) -> Tensors {
    const math::Qr factored = math::chooseBases(math::Qr(x, full), context.options().choice);
    return {factored.q, factored.r};
  };
}

Kernel svd(OpView& op) {
  using Vectors = math::Svd::Vectors;
  const Vectors wanted = op.attr("full_matrices", false) ? Vectors::full : Vectors::thin;
  const Vectors vectors = op.attr("compute_uv", true) ? wanted : Vectors::none;
  return [vectors, &uType = op.resultType(1), &vType = op.resultType(2)](Context& context, const Tensor& x) -> Tensors {
    const math::Svd factored = math::chooseBases(math::Svd(x, vectors), context.options().choice);
    if (vectors == Vectors::none) return {factored.values, placeholder(uType), placeholder(vType)};
    return {factored.values, factored.u, factored.v};
  };
}

Kernel selfAdjointEig(OpView& op) {
  return
      [vectors = op.attr("compute_v", true), &vType = op.resultType(1)](Context& context, const Tensor& x) -> Tensors {
        const auto eigen = math::chooseBases(math::HermitianEigen(x), context.options().choice);
        require(eigen.converged, "the eigenvalues of ", x, " do not converge");
        return {eigen.values, vectors ? eigen.vectors : placeholder(vType)};
      };
}

Kernel eig(OpView& op) {
  return [vectors = op.attr("compute_v", true), type = op.resultType().element,
          &vType = op.resultType(1)](const Tensor& x) -> Tensors {
    const math::Eigenpairs eigen(x, /*inOwnPrecision=*/true);
    require(!tf::hasNaN(convert(eigen.values, dtype::f64)), "the eigenvalues of ", x, " do not converge");
    return {convert(eigen.values, type), vectors ? convert(eigen.vectors, type) : placeholder(vType)};
  };
}

}  // namespace

void addTfLinearAlgebra(Registry& ops) {
  const Registry::Shared all(ops, alongLast(2, OperandSet::all) | Accuracy::matrix);
  constexpr OpTraits kMatrices{.types = kInexact};
  ops.add("tf.Cholesky", math::cholesky, kMatrices);
  ops.add("tf.Eig", eig, kMatrices);
  ops.add("tf.LogMatrixDeterminant", logDeterminant, kMatrices, Accuracy::one);
  ops.add("tf.Lu", lu, kMatrices);
  ops.add("tf.MatrixDeterminant", determinant, kMatrices, Accuracy::tensor);
  ops.add("tf.MatrixInverse", inverse, kMatrices);
  ops.add("tf.MatrixLogarithm", math::matrixLogarithm, {.types = kComplex});
  ops.add("tf.MatrixSolve", solve, kMatrices);
  ops.add("tf.MatrixSquareRoot", math::matrixSquareRoot, kMatrices);
  ops.add("tf.MatrixTriangularSolve", triangularSolve, kMatrices);
  ops.add("tf.Qr", qr, kMatrices);
  ops.add("tf.SelfAdjointEigV2", selfAdjointEig, kMatrices);
  ops.add("tf.Svd", svd, kMatrices);
}

}  // namespace assay
