#include "interpreter/math/decompose.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "interpreter/math/matrices.h"
#include "interpreter/math/movement.h"

namespace assay::math {
namespace {

double conjugated(double x) { return x; }
Complex128 conjugated(Complex128 x) { return std::conj(x); }

double direction(double x) { return std::isnan(x) ? x : std::copysign(1.0, x); }
Complex128 direction(Complex128 x) { return x / std::abs(x); }

// Whether the matrix is positive definite.
template <class T>
bool factorInPlace(Matrices<T>& a, int64_t n) {
  for (int64_t j = 0; j < a.rows; ++j) {
    double square = std::real(a(n, j, j));
    for (int64_t k = 0; k < j; ++k) square -= std::norm(a(n, j, k));
    if (square <= 0) return false;
    a(n, j, j) = std::sqrt(square);
    for (int64_t i = j + 1; i < a.rows; ++i) {
      for (int64_t k = 0; k < j; ++k) a(n, i, j) -= a(n, i, k) * conjugated(a(n, j, k));
      a(n, i, j) /= std::real(a(n, j, j));
    }
  }
  return true;
}

template <class T>
void substitute(Matrices<T>& a, Matrices<T>& x, Triangle triangle) {
  for (int64_t n = 0; n < x.count; ++n) {
    for (int64_t step = 0; step < x.rows; ++step) {
      const int64_t i = triangle.lower ? step : x.rows - 1 - step;
      for (int64_t earlier = 0; earlier < step; ++earlier) {
        const int64_t k = triangle.lower ? earlier : x.rows - 1 - earlier;
        for (int64_t j = 0; j < x.columns; ++j) x(n, i, j) -= a(n, i, k) * x(n, k, j);
      }
      for (int64_t j = 0; j < x.columns && !triangle.unitDiagonal; ++j) x(n, i, j) /= a(n, i, i);
    }
  }
}

// Whether the number of row swaps is odd.
template <class T>
bool eliminate(Matrices<T>& a, int64_t n, int64_t* order) {
  std::iota(order, order + a.rows, 0);
  bool odd = false;
  for (int64_t k = 0; k < a.rows; ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < a.rows; ++i) {
      if (std::abs(a(n, i, k)) > std::abs(a(n, pivot, k))) pivot = i;
    }
    if (pivot != k) {
      std::swap_ranges(&a(n, k, 0), &a(n, k, 0) + a.columns, &a(n, pivot, 0));
      std::swap(order[k], order[pivot]);
      odd = !odd;
    }
    for (int64_t i = k + 1; i < a.rows; ++i) {
      if (a(n, k, k) != T{}) a(n, i, k) /= a(n, k, k);
      for (int64_t j = k + 1; j < a.columns; ++j) a(n, i, j) -= a(n, i, k) * a(n, k, j);
    }
  }
  return odd;
}

// I - factor * v * adjoint(v), where v is 1 at `first` and then `tail`.
template <class T>
struct Reflection {
  // The one that clears a column of the matrix below the diagonal, which this does.
  Reflection(Matrices<T>& a, int64_t n, int64_t column) : first(column) {
    const T head = a(n, first, first);
    double tailNorm = 0;
    for (int64_t i = first + 1; i < a.rows; ++i) {
      tail.push_back(std::exchange(a(n, i, first), T{}));
      tailNorm = std::hypot(tailNorm, std::abs(tail.back()));
    }
    if (tailNorm == 0 && std::imag(head) == 0) return;
    const double image = std::hypot(std::abs(head), tailNorm) * (std::real(head) >= 0 ? -1 : 1);
    for (T& element : tail) element /= head - image;
    factor = conjugated((image - head) / image);
    a(n, first, first) = image;
  }

  void apply(Matrices<T>& a, int64_t n, int64_t firstColumn, bool inverse) const {
    for (int64_t j = firstColumn; j < a.columns && factor != T{}; ++j) {
      T projection = a(n, first, j);
      for (int64_t i = 0; i < std::ssize(tail); ++i) projection += conjugated(tail[i]) * a(n, first + 1 + i, j);
      projection *= inverse ? conjugated(factor) : factor;
      a(n, first, j) -= projection;
      for (int64_t i = 0; i < std::ssize(tail); ++i) a(n, first + 1 + i, j) -= tail[i] * projection;
    }
  }

  int64_t first;
  std::vector<T> tail;
  T factor{};
};

}  // namespace

Tensor conjugate(const Tensor& x) {
  if (!x.type().is(kComplex)) return x;
  Tensor result = convert(x, dtype::c128);
  for (Complex128& element : result.mutableElements<Complex128>()) element = std::conj(element);
  return convert(result, x.type());
}

Tensor transposeMatrices(const Tensor& x) {
  requireRankAtLeast(x, 2, "a batch of matrices");
  Ints axes = sequence(x.rank());
  std::swap(axes.end()[-1], axes.end()[-2]);
  return transpose(x, axes);
}

Tensor adjoint(const Tensor& x) { return transposeMatrices(conjugate(x)); }

Tensor cholesky(const Tensor& x) {
  return withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    a.requireSquare();
    for (int64_t n = 0; n < a.count; ++n) {
      const bool definite = factorInPlace(a, n);
      for (int64_t i = 0; i < a.rows; ++i) {
        if (!definite) std::fill_n(&a(n, i, 0), i + 1, T{} * std::nan(""));
        std::fill_n(&a(n, i, 0) + i + 1, a.columns - i - 1, T{});
      }
    }
    return convert(a.tensor, x.type());
  });
}

Tensor solveTriangular(const Tensor& a, const Tensor& b, Triangle triangle) {
  requireRankAtLeast(a, 2, "the matrix");
  requireRankAtLeast(b, 2, "the right-hand side");
  require(a.dim(-2) == b.dim(-2), "the matrix ", a, " and the right-hand side ", b, " must have as many rows");
  const Shape batch =
      broadcastShape(Shape(a.shape().begin(), a.shape().end() - 2), Shape(b.shape().begin(), b.shape().end() - 2));
  const auto broadcast = [&](const Tensor& x) {
    Shape shape = batch;
    shape.insert(shape.end(), {x.dim(-2), x.dim(-1)});
    return broadcastTo(x, shape);
  };
  return withWideType(b.type(), [&]<class T>() {
    Matrices<T> matrices(broadcast(a));
    matrices.requireSquare();
    Matrices<T> solutions(broadcast(b));
    substitute(matrices, solutions, triangle);
    return convert(solutions.tensor, b.type());
  });
}

Lu::Lu(const Tensor& x) {
  withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    a.requireSquare();
    permutation = a.zeros({a.rows}, dtype::i64);
    logDeterminant = a.zeros({});
    determinant = determinantSign = broadcastTo(Tensor::scalar(T{1}), a.batch);
    for (int64_t n = 0; n < a.count; ++n) {
      T& sign = determinantSign.mutableElements<T>()[n];
      T& product = determinant.mutableElements<T>()[n];
      if (eliminate(a, n, &permutation.mutableElements<int64_t>()[n * a.rows])) sign = product = -1;
      for (int64_t i = 0; i < a.rows; ++i) {
        const T pivot = a(n, i, i);
        singular = singular || !(std::abs(pivot) > 0);
        sign = pivot == T{} ? T{} : sign * direction(pivot);
        product *= pivot;
        logDeterminant.mutableElements<T>()[n] += std::log(std::abs(pivot));
      }
    }
    factors = a.tensor;
  });
}

Tensor Lu::solve(const Tensor& b) const {
  return withWideType(factors.type(), [&]<class T>() {
    Matrices<T> a(factors);
    Matrices<T> given(b);
    require(a.batch == given.batch && a.rows == given.rows, "the right-hand side ", b,
            " does not fit matrices of shape ", factors.shape());
    Matrices<T> x(b);
    const std::span<const int64_t> order = permutation.elements<int64_t>();
    for (int64_t row = 0; row < x.count * x.rows; ++row) {
      std::copy_n(&given(row / x.rows, order[row], 0), x.columns, &x(0, row, 0));
    }
    substitute(a, x, {.lower = true, .unitDiagonal = true});
    substitute(a, x, {.lower = false});
    return convert(x.tensor, b.type());
  });
}

Qr::Qr(const Tensor& x, bool fullMatrices) {
  withWideType(x.type(), [&]<class T>() {
    Matrices<T> a(x);
    const int64_t steps = std::min(a.rows, a.columns);
    Matrices<T> basis(a.zeros({a.rows, fullMatrices ? a.rows : steps}));
    basis.setDiagonalToOne();
    for (int64_t n = 0; n < a.count; ++n) {
      std::vector<Reflection<T>> reflections;
      for (int64_t k = 0; k < steps; ++k) reflections.emplace_back(a, n, k).apply(a, n, k + 1, false);
      for (int64_t k = steps; k-- > 0;) reflections[k].apply(basis, n, k, true);
    }
    q = convert(basis.tensor, x.type());
    r = convert(sliceAlong(a.tensor, x.rank() - 2, 0, basis.columns), x.type());
  });
}

}  // namespace assay::math
