// Fits by least squares: of linear systems, and of sequences that may not rise.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/decompose.h"
#include "interpreter/math/matrices.h"
#include "interpreter/ops/tf/unspecified.h"

namespace assay {
namespace {

Tensor times(const Tensor& a, const Tensor& b) { return math::matrixProduct(a, b, a.type()); }

// Through the smaller of the two Gram matrices.
Tensor byNormalEquations(const Tensor& a, const Tensor& b, double regularizer) {
  const bool tall = a.dim(-2) >= a.dim(-1);
  const Tensor adjoint = math::adjoint(a);
  math::Matrices<Complex128> gram(tall ? times(adjoint, a) : times(a, adjoint));
  for (int64_t n = 0; n < gram.count; ++n) {
    for (int64_t i = 0; i < gram.rows; ++i) gram(n, i, i) += regularizer;
  }
  const Tensor factor = math::cholesky(convert(gram.tensor, a.type()));
  require(!tf::hasNaN(convert(factor, dtype::f64)) || tf::hasNaN(convert(a, dtype::f64)),
          "a matrix is rank deficient: it needs a regularizer, or fast = false");
  const Tensor half = math::solveTriangular(factor, tall ? times(adjoint, b) : b, {});
  const Tensor solved = math::solveTriangular(math::adjoint(factor), half, {.lower = false});
  return tall ? solved : times(adjoint, solved);
}

// The solution of least length. Directions that are lost in the rounding of `precision` bits count as absent.
Tensor byPseudoInverse(const Tensor& a, const Tensor& b, int precision) {
  const math::Svd svd(a, math::Svd::Vectors::thin);
  const std::vector<double> values = toVector<double>(svd.values);
  math::Matrices<Complex128> projected(times(math::adjoint(svd.u), b));
  for (int64_t n = 0; n < projected.count; ++n) {
    const std::span<const double> own = std::span(values).subspan(n * projected.rows, projected.rows);
    const double negligible = std::ldexp(own[0] * static_cast<double>(own.size()), 1 - precision);
    for (int64_t i = 0; i < projected.rows; ++i) {
      for (int64_t j = 0; j < projected.columns; ++j) projected(n, i, j) *= own[i] <= negligible ? 0 : 1 / own[i];
    }
  }
  Tensor result = times(svd.v, convert(projected.tensor, a.type()));
  // The free signs of the singular vectors have cancelled.
  result.setMarks(Mark{});
  return result;
}

Kernel solveLeastSquares(OpView& op) {
  return [fast = op.attr("fast", true)](const Tensor& a, const Tensor& b, double regularizer) {
    math::verifySameType(a, b);
    math::requireRankAtLeast(a, 2, "the matrices");
    Shape shape = a.shape();
    shape.back() = b.dim(-1);
    require(b.shape() == shape, "the right-hand sides ", b, " do not fit ", a);
    require(regularizer >= 0, "the regularizer must not be negative, got ", regularizer);
    shape[a.rank() - 2] = a.dim(-1);
    if (a.size() == 0 || b.size() == 0) return tf::unspecifiedZeros(a.type(), shape);
    const ElementType wide = a.type().is(kComplex) ? dtype::c128 : dtype::f64;
    return convert(fast ? byNormalEquations(convert(a, wide), convert(b, wide), regularizer)
                        : byPseudoInverse(convert(a, wide), convert(b, wide), a.type().precision()),
                   a.type());
  };
}

// Along the last axis, neighbours that rise are pooled into their mean. The second result numbers the pools.
Kernel isotonicRegression(OpView& op) {
  struct Pool {
    double mean() const { return sum / static_cast<double>(count); }

    double sum;
    int64_t count;
  };
  return [type = op.resultType().element](const Tensor& x) -> Tensors {
    const std::vector<double> values = toVector<double>(x);
    std::vector<double> fitted;
    Ints numbers;
    for (int64_t start = 0; start < x.size(); start += x.dim(-1)) {
      std::vector<Pool> pools;
      for (const double value : std::span(values).subspan(start, x.dim(-1))) {
        Pool pool{value, 1};
        for (; !pools.empty() && pools.back().mean() < pool.mean(); pools.pop_back())
          pool = {pool.sum + pools.back().sum, pool.count + pools.back().count};
        pools.push_back(pool);
      }
      for (int64_t i = 0; i < std::ssize(pools); ++i) {
        fitted.insert(fitted.end(), pools[i].count, pools[i].mean());
        numbers.insert(numbers.end(), pools[i].count, i);
      }
    }
    return {fromVector(type, x.shape(), fitted), fromVector(dtype::i32, x.shape(), numbers)};
  };
}

}  // namespace

void addTfLeastSquares(Registry& ops) {
  ops.add("tf.IsotonicRegression", isotonicRegression, {.types = kInteger | kReal},
          alongLast(1) | Fact::ordering | Accuracy::tensor);
  ops.add("tf.MatrixSolveLs", solveLeastSquares, {.types = kInexact},
          alongLast(2, {0, 1}) | needsNonNegative({2}) | Accuracy::matrix);
}

}  // namespace assay
