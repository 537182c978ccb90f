#include "interpreter/math/schur.h"

#include "interpreter/math/dense.h"
#include "interpreter/math/matrices.h"

namespace assay::math {
namespace {

template <class T>
Eigen::Map<Dense<T>> matrixAt(Matrices<T>& matrices, int64_t n) {
  return {&matrices(n, 0, 0), matrices.rows, matrices.columns};
}

template <class Source, class T>
void store(const Source& source, Eigen::ComputationInfo info, Matrices<T>& matrices, int64_t n) {
  matrixAt(matrices, n).setConstant(std::nan(""));
  if (info == Eigen::Success) matrixAt(matrices, n) = source;
}

Tensor unordered(const Tensor& values, ElementType type, const Shape& shape) {
  Tensor result = convert(values, type).reshaped(shape);
  result.markUnspecified();
  return result;
}

Shape vectorShape(const Tensor& x) { return {x.shape().begin(), x.shape().end() - 1}; }

}  // namespace

Eigenpairs::Eigenpairs(const Tensor& x, bool inOwnPrecision) {
  withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    a.requireSquare();
    Matrices<Complex128> spectrum(a.zeros({a.rows, 1}));
    Matrices<Complex128> basis(x);
    for (int64_t n = 0; n < a.count; ++n) {
      if (inOwnPrecision && x.type() == dtype::c64) {
        const Eigen::ComplexEigenSolver<Dense<Complex64>> solver(matrixAt(basis, n).cast<Complex64>());
        store(solver.eigenvalues().cast<Complex128>(), solver.info(), spectrum, n);
        store(solver.eigenvectors().cast<Complex128>(), solver.info(), basis, n);
        continue;
      }
      using Solver = std::conditional_t<Complex<T>, Eigen::ComplexEigenSolver<Dense<T>>, Eigen::EigenSolver<Dense<T>>>;
      const Solver solver(Dense<T>(matrixAt(a, n)));
      store(solver.eigenvalues(), solver.info(), spectrum, n);
      store(solver.eigenvectors(), solver.info(), basis, n);
    }
    values = unordered(spectrum.tensor, dtype::c128, vectorShape(x));
    vectors = unordered(basis.tensor, dtype::c128, x.shape());
  });
}

Schur::Schur(const Tensor& x) {
  withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    a.requireSquare();
    Matrices<T> basis(x);
    Matrices<Complex128> spectrum(a.zeros({a.rows, 1}));
    for (int64_t n = 0; n < a.count; ++n) {
      using Solver = std::conditional_t<Complex<T>, Eigen::ComplexSchur<Dense<T>>, Eigen::RealSchur<Dense<T>>>;
      const Solver solver(Dense<T>(matrixAt(a, n)));
      store(solver.matrixT(), solver.info(), a, n);
      store(solver.matrixU(), solver.info(), basis, n);
      for (int64_t i = 0; i < a.rows; ++i) {
        spectrum(n, i, 0) = a(n, i, i);
        if (i == 0 || a(n, i, i - 1) == T()) continue;
        const Complex128 mean = (a(n, i - 1, i - 1) + a(n, i, i)) / 2.0;
        const Complex128 gap = mean - a(n, i, i);
        const Complex128 root = std::sqrt(gap * gap + a(n, i, i - 1) * a(n, i - 1, i));
        spectrum(n, i - 1, 0) = mean + root;
        spectrum(n, i, 0) = mean - root;
      }
    }
    form = unordered(a.tensor, x.type(), x.shape());
    vectors = unordered(basis.tensor, x.type(), x.shape());
    values = unordered(spectrum.tensor, dtype::c128, vectorShape(x));
  });
}

}  // namespace assay::math
