// Products and systems of matrices that are given by a few diagonals.
#include "interpreter/exec/registry.h"
#include "interpreter/math/matrices.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/tridiagonal.h"

namespace assay {
namespace {

Tensor tridiagonalProduct(const Tensor& above, const Tensor& diagonal, const Tensor& below, const Tensor& b) {
  return math::withWideType(b.type(), [&]<class T>() {
    math::Matrices<T> x(b);
    math::Matrices<T> product(x.zeros({x.rows, x.columns}));
    const Shape shape = x.zeros({1, x.rows}).shape();
    for (int64_t offset = -1; const Tensor& given : {below, diagonal, above}) {
      require(given.shape() == shape, "the diagonals must have the shape ", shape, " to fit ", b);
      math::Matrices<T> band(given);
      for (int64_t n = 0; n < x.count; ++n) {
        for (int64_t i = offset < 0 ? 1 : 0; i < x.rows && i + offset < x.rows; ++i) {
          for (int64_t j = 0; j < x.columns; ++j) product(n, i, j) += band(n, 0, i) * x(n, i + offset, j);
        }
      }
      ++offset;
    }
    return convert(product.tensor, b.type());
  });
}

Kernel tridiagonalSolve(OpView& op) {
  const bool pivots = op.attr("partial_pivoting", true);
  const bool perturbs = op.attr("perturb_singular", false);
  require(pivots || !perturbs, "perturb_singular needs partial_pivoting");
  using enum math::Pivoting;
  return [pivoting = perturbs ? perturbed
                     : pivots ? partial
                              : none](const Tensor& diagonals, const Tensor& b) {
    math::verifySameType(diagonals, b);
    require(diagonals.dim(-2) == 3, "the diagonals must have 3 rows, got ", diagonals);
    const Tensors bands = math::unstack(diagonals, diagonals.rank() - 2);
    return math::solveTridiagonal(bands[2], bands[1], bands[0], b, pivoting);
  };
}

// The bands run from the top one down, and each of their columns holds one row of the matrix.
struct BandedSolver {
  template <class T>
  void substitute(math::Matrices<T>& bands, math::Matrices<T>& x, int64_t n) const {
    const auto entry = [&](int64_t row, int64_t column) {
      if (adjoint) std::swap(row, column);
      const T value = bands(n, row - column + (lower ? 0 : bands.rows - 1), row);
      if constexpr (Complex<T>) return adjoint ? std::conj(value) : value;
      return value;
    };
    const bool downward = lower != adjoint;
    for (int64_t done = 0; done < x.rows; ++done) {
      const int64_t i = downward ? done : x.rows - 1 - done;
      require(entry(i, i) != T(), "a matrix has a zero on its diagonal");
      for (int64_t j = 0; j < x.columns; ++j) {
        for (int64_t distance = 1; distance < bands.rows && distance <= done; ++distance) {
          const int64_t k = downward ? i - distance : i + distance;
          x(n, i, j) -= entry(i, k) * x(n, k, j);
        }
        x(n, i, j) /= entry(i, i);
      }
    }
  }

  Tensor operator()(const Tensor& a, const Tensor& b) const {
    math::verifySameType(a, b);
    require(a.dim(-1) == b.dim(-2), "the bands ", a, " do not fit ", b);
    require(a.size() > 0 && b.size() > 0, "neither ", a, " nor ", b, " may be empty");
    const Shape batch =
        math::broadcastShape({a.shape().begin(), a.shape().end() - 2}, {b.shape().begin(), b.shape().end() - 2});
    const auto batched = [&](const Tensor& x) {
      Shape shape = batch;
      shape.insert(shape.end(), {x.dim(-2), x.dim(-1)});
      return math::broadcastTo(x, shape);
    };
    return math::withWideType(a.type(), [&]<class T>() {
      math::Matrices<T> bands(batched(a));
      math::Matrices<T> x(batched(b));
      for (int64_t n = 0; n < x.count; ++n) substitute(bands, x, n);
      return convert(x.tensor, b.type());
    });
  }

  bool lower;
  bool adjoint;
};

Kernel bandedTriangularSolve(OpView& op) { return BandedSolver{op.attr("lower", true), op.attr("adjoint", false)}; }

}  // namespace

void addTfBanded(Registry& ops) {
  const Registry::Shared all(ops, alongLast(2, OperandSet::all) | Accuracy::matrix);
  constexpr OpTraits kMatrices{.types = kInexact};
  ops.add("tf.BandedTriangularSolve", bandedTriangularSolve, kMatrices);
  ops.add("tf.TridiagonalMatMul", tridiagonalProduct, kMatrices, Fact::orderFree | Accuracy::tensor);
  ops.add("tf.TridiagonalSolve", tridiagonalSolve, kMatrices);
}

}  // namespace assay
