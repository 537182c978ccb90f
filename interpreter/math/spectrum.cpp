// The iterative decompositions of decompose.h, by Eigen.
#include "interpreter/math/decompose.h"
#include "interpreter/math/dense.h"
#include "interpreter/math/matrices.h"

namespace assay::math {
namespace {

template <class T>
Dense<T> load(Matrices<T>& matrices, int64_t n) {
  Dense<T> matrix(matrices.rows, matrices.columns);
  std::copy_n(&matrices(n, 0, 0), matrix.size(), matrix.data());
  return matrix;
}

// The source is not read unless it is valid.
template <class Source, class T>
void store(const Source& source, bool valid, Matrices<T>& matrices, int64_t n) {
  for (int64_t i = 0; i < matrices.rows; ++i) {
    for (int64_t j = 0; j < matrices.columns; ++j) matrices(n, i, j) = valid ? T(source(i, j)) : T(std::nan(""));
  }
}

template <class T>
Tensor asValues(const Matrices<T>& columns, ElementType type) {
  Shape shape = columns.tensor.shape();
  shape.pop_back();
  return convert(columns.tensor.reshaped(shape), type);
}

template <class T>
Tensor asVectors(const Matrices<T>& matrices, ElementType type) {
  Tensor vectors = convert(matrices.tensor, type);
  vectors.markUnspecified();
  return vectors;
}

}  // namespace

Svd::Svd(const Tensor& x, Vectors vectors) {
  withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    const bool full = vectors == Vectors::full;
    const int64_t count = std::min(a.rows, a.columns);
    const int64_t thin = vectors == Vectors::thin ? count : 0;
    Matrices<T> singular(a.zeros({count, 1}));
    Matrices<T> left(a.zeros({a.rows, full ? a.rows : thin}));
    Matrices<T> right(a.zeros({a.columns, full ? a.columns : thin}));
    left.setDiagonalToOne();
    right.setDiagonalToOne();
    const int options = full ? Eigen::ComputeFullU | Eigen::ComputeFullV : Eigen::ComputeThinU | Eigen::ComputeThinV;
    for (int64_t n = 0; n < a.count; ++n) {
      const Eigen::JacobiSVD<Dense<T>> svd(load(a, n), vectors == Vectors::none ? 0 : options);
      const bool valid = svd.info() == Eigen::Success;
      store(svd.singularValues(), valid, singular, n);
      if (vectors == Vectors::none) continue;
      store(svd.matrixU(), valid, left, n);
      store(svd.matrixV(), valid, right, n);
    }
    values = asValues(singular, x.type());
    u = asVectors(left, x.type());
    v = asVectors(right, x.type());
  });
}

HermitianEigen::HermitianEigen(const Tensor& x) {
  withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    a.requireSquare();
    Matrices<T> eigenvalues(a.zeros({a.rows, 1}));
    for (int64_t n = 0; n < a.count; ++n) {
      const Eigen::SelfAdjointEigenSolver<Dense<T>> solver(load(a, n));
      const bool valid = solver.info() == Eigen::Success;
      converged = converged && valid;
      store(solver.eigenvalues(), valid, eigenvalues, n);
      store(solver.eigenvectors(), valid, a, n);
    }
    values = asValues(eigenvalues, x.type());
    vectors = asVectors(a, x.type());
  });
}

}  // namespace assay::math
