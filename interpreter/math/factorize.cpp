#include "interpreter/math/factorize.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "interpreter/math/matrices.h"

namespace assay::math {
namespace {

// Real matrices stay real in complex arithmetic, so one set of loops serves both.
using Number = Complex128;
using Batch = Matrices<Number>;

// What LAPACK picks pivots by.
double magnitude(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

double columnNorm(Batch& a, int64_t n, int64_t column, int64_t firstRow) {
  double norm = 0;
  for (int64_t i = firstRow; i < a.rows; ++i) norm = std::hypot(norm, std::abs(a(n, i, column)));
  return norm;
}

// The vector of a reflector, stored in a column of matrix `n` below `row`.
struct Reflector {
  Number operator[](int64_t i) const { return i == row ? 1 : packed(n, i, column); }

  // Makes the reflector whose adjoint clears the column below the row, and gives its scale.
  Number make() const {
    Number& head = packed(n, row, column);
    if (columnNorm(packed, n, column, row + 1) == 0 && head.imag() == 0) return 0;
    const double norm = -std::copysign(columnNorm(packed, n, column, row), head.real());
    for (int64_t i = row + 1; i < packed.rows; ++i) packed(n, i, column) /= head - norm;
    return (norm - std::exchange(head, norm)) / norm;
  }

  void applyFromLeft(Number scale, Batch& y, int64_t firstColumn) const {
    for (int64_t j = firstColumn; j < y.columns; ++j) {
      Number sum = 0;
      for (int64_t i = row; i < y.rows; ++i) sum += std::conj((*this)[i]) * y(n, i, j);
      for (int64_t i = row; i < y.rows; ++i) y(n, i, j) -= scale * sum * (*this)[i];
    }
  }

  void applyFromRight(Number scale, Batch& y) const {
    for (int64_t i = 0; i < y.rows; ++i) {
      Number sum = 0;
      for (int64_t j = row; j < y.columns; ++j) sum += y(n, i, j) * (*this)[j];
      for (int64_t j = row; j < y.columns; ++j) y(n, i, j) -= scale * sum * std::conj((*this)[j]);
    }
  }

  Batch& packed;
  int64_t n;
  int64_t row;
  int64_t column;
};

void swapRows(Batch& a, int64_t n, int64_t first, int64_t second) {
  for (int64_t j = 0; j < a.columns; ++j) std::swap(a(n, first, j), a(n, second, j));
}

void noteFailure(Tensor& statuses, int64_t n, int64_t pivot) {
  int32_t& status = statuses.mutableElements<int32_t>()[n];
  if (status == 0) status = static_cast<int32_t>(pivot + 1);
}

}  // namespace

Tensors packedCholesky(const Tensor& x) {
  Batch a(x);
  a.requireSquare();
  Tensor statuses = a.zeros({}, dtype::i32);
  for (int64_t n = 0; n < a.count; ++n) {
    for (int64_t j = 0; j < a.rows; ++j) {
      for (int64_t i = j; i < a.rows; ++i) {
        for (int64_t k = 0; k < j; ++k) a(n, i, j) -= a(n, i, k) * std::conj(a(n, j, k));
      }
      if (!(a(n, j, j).real() > 0)) {
        noteFailure(statuses, n, j);
        break;
      }
      a(n, j, j) = std::sqrt(a(n, j, j).real());
      for (int64_t i = j + 1; i < a.rows; ++i) a(n, i, j) /= a(n, j, j).real();
    }
  }
  return {convert(a.tensor, x.type()), statuses};
}

Tensors packedLu(const Tensor& x) {
  Batch a(x);
  const int64_t steps = std::min(a.rows, a.columns);
  Tensor pivots = a.zeros({steps}, dtype::i32);
  Tensor statuses = a.zeros({}, dtype::i32);
  for (int64_t n = 0; n < a.count; ++n) {
    for (int64_t k = 0; k < steps; ++k) {
      int64_t pivot = k;
      for (int64_t i = k + 1; i < a.rows; ++i) pivot = magnitude(a(n, i, k)) > magnitude(a(n, pivot, k)) ? i : pivot;
      pivots.mutableElements<int32_t>()[n * steps + k] = static_cast<int32_t>(pivot + 1);
      swapRows(a, n, k, pivot);
      if (a(n, k, k) == Number()) {
        noteFailure(statuses, n, k);
        continue;
      }
      for (int64_t i = k + 1; i < a.rows; ++i) {
        const Number factor = a(n, i, k) /= a(n, k, k);
        for (int64_t j = k + 1; j < a.columns; ++j) a(n, i, j) -= factor * a(n, k, j);
      }
    }
  }
  return {convert(a.tensor, x.type()), pivots, statuses};
}

Tensors packedQr(const Tensor& x, bool pivoting) {
  Batch a(x);
  const int64_t steps = std::min(a.rows, a.columns);
  Tensor scales = a.zeros({steps});
  Tensor origins = a.zeros({a.columns}, dtype::i32);
  const std::span<int32_t> places = origins.mutableElements<int32_t>();
  for (int64_t i = 0; i < origins.size(); ++i) places[i] = static_cast<int32_t>(i % a.columns + 1);
  for (int64_t n = 0; n < a.count; ++n) {
    for (int64_t k = 0; k < steps; ++k) {
      int64_t pivot = k;
      for (int64_t j = k + 1; pivoting && j < a.columns; ++j) {
        if (columnNorm(a, n, j, k) > columnNorm(a, n, pivot, k)) pivot = j;
      }
      for (int64_t i = 0; i < a.rows; ++i) std::swap(a(n, i, k), a(n, i, pivot));
      std::swap(places[n * a.columns + k], places[n * a.columns + pivot]);
      const Reflector reflector{a, n, k, k};
      const Number scale = scales.mutableElements<Number>()[n * steps + k] = reflector.make();
      reflector.applyFromLeft(std::conj(scale), a, k + 1);
    }
  }
  return {convert(a.tensor, x.type()), origins, convert(scales, x.type())};
}

Tensors packedHessenberg(const Tensor& x) {
  Batch a(x);
  a.requireSquare();
  const int64_t steps = std::max<int64_t>(a.rows - 1, 0);
  Tensor scales = a.zeros({steps});
  for (int64_t n = 0; n < a.count; ++n) {
    for (int64_t k = 0; k < steps; ++k) {
      const Reflector reflector{a, n, k + 1, k};
      const Number scale = scales.mutableElements<Number>()[n * steps + k] = reflector.make();
      reflector.applyFromRight(scale, a);
      reflector.applyFromLeft(std::conj(scale), a, k + 1);
    }
  }
  return {convert(a.tensor, x.type()), convert(scales, x.type())};
}

Tensor applyReflectors(const Tensor& packed, const Tensor& scales, const Tensor& y, bool adjoint) {
  Batch a(packed);
  Batch product(y);
  const int64_t steps = scales.dim(-1);
  require(steps <= std::min(a.rows, a.columns) && scales.shape() == a.zeros({steps}).shape() &&
              product.batch == a.batch && product.rows == a.rows,
          "the reflectors ", packed, " and ", scales, " do not apply to ", y);
  const std::vector<Number> factors = toVector<Number>(scales);
  for (int64_t n = 0; n < a.count; ++n) {
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t k = adjoint ? step : steps - 1 - step;
      const Number scale = factors[n * steps + k];
      Reflector{a, n, k, k}.applyFromLeft(adjoint ? std::conj(scale) : scale, product, 0);
    }
  }
  return convert(product.tensor, y.type());
}

Tensors solveTridiagonalWithPivots(const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b) {
  Batch x(b);
  const Shape shape = x.zeros({x.rows}).shape();
  require(below.shape() == shape && diagonal.shape() == shape && above.shape() == shape,
          "the diagonals must have the shape ", shape, " to fit ", b);
  Tensor statuses = x.zeros({}, dtype::i32);
  // Each row's three entries, from its leftmost one that is not yet eliminated.
  std::vector<std::array<Number, 3>> rows(x.rows);
  for (int64_t n = 0; n < x.count; ++n) {
    for (int64_t i = 0; i < x.rows; ++i) {
      const auto entry = [&](const Tensor& band) { return elementAt<Number>(band, n * x.rows + i); };
      rows[i] = {entry(below), entry(diagonal), entry(above)};
    }
    rows[0] = {rows[0][1], rows[0][2], 0};
    for (int64_t i = 0; i + 1 < x.rows; ++i) {
      if (magnitude(rows[i + 1][0]) > magnitude(rows[i][0])) {
        std::swap(rows[i], rows[i + 1]);
        swapRows(x, n, i, i + 1);
      }
      if (rows[i][0] == Number()) noteFailure(statuses, n, i);
      const Number factor = rows[i + 1][0] / rows[i][0];
      rows[i + 1] = {rows[i + 1][1] - factor * rows[i][1], rows[i + 1][2] - factor * rows[i][2], 0};
      for (int64_t j = 0; j < x.columns; ++j) x(n, i + 1, j) -= factor * x(n, i, j);
    }
    if (rows.back()[0] == Number()) noteFailure(statuses, n, x.rows - 1);
    for (int64_t i = x.rows; i-- > 0;) {
      for (int64_t j = 0; j < x.columns; ++j) {
        for (int64_t k = 1; k < 3 && i + k < x.rows; ++k) x(n, i, j) -= rows[i][k] * x(n, i + k, j);
        x(n, i, j) /= rows[i][0];
      }
    }
  }
  return {convert(x.tensor, b.type()), statuses};
}

}  // namespace assay::math
