#include "interpreter/math/matrix_functions.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/contract.h"
#include "interpreter/math/decompose.h"
#include "interpreter/math/matrices.h"
#include "interpreter/math/schur.h"

namespace assay::math {
namespace {

using Batch = Matrices<Complex128>;

// Of an upper triangle, in place, by the recurrence of Björck and Hammarling.
void takeRoot(Batch& a, int64_t n) {
  for (int64_t j = 0; j < a.rows; ++j) {
    a(n, j, j) = std::sqrt(a(n, j, j));
    for (int64_t i = j; i-- > 0;) {
      for (int64_t k = i + 1; k < j; ++k) a(n, i, j) -= a(n, i, k) * a(n, k, j);
      a(n, i, j) /= a(n, i, i) + a(n, j, j);
    }
  }
}

// Takes roots until the triangle is near the identity, where the logarithm's series converges quickly.
void takeLogarithm(Batch& a, int64_t n) {
  constexpr int kMostRoots = 1100;
  constexpr int kTerms = 30;
  const int64_t size = a.rows;
  const std::span<Complex128> entries(&a(n, 0, 0), size * size);
  std::vector<Complex128> diagonal;
  for (int64_t i = 0; i < size; ++i) diagonal.push_back(std::log(a(n, i, i)));
  std::vector<Complex128> gap(entries.size());
  int roots = 0;
  for (; roots < kMostRoots; ++roots) {
    double distance = 0;
    for (int64_t i = 0; i < size * size; ++i) {
      gap[i] = (i % (size + 1) == 0 ? 1.0 : 0.0) - entries[i];
      distance += std::norm(gap[i]);
    }
    if (distance < 1.0 / 16 || std::isnan(distance)) break;
    takeRoot(a, n);
  }
  const Tensor factor = fromVector(dtype::c128, {size, size}, gap);
  Tensor power = factor;
  std::ranges::fill(entries, 0);
  for (int term = 1; term <= kTerms; ++term) {
    for (int64_t i = 0; i < size * size; ++i)
      entries[i] -= power.elements<Complex128>()[i] * (std::ldexp(1, roots) / term);
    power = matrixProduct(power, factor, dtype::c128);
  }
  for (int64_t i = 0; i < size; ++i) a(n, i, i) = diagonal[i];
}

Tensor throughSchurForm(const Tensor& x, void (*function)(Batch&, int64_t)) {
  const Schur schur(convert(x, dtype::c128));
  Batch form(schur.form);
  for (int64_t n = 0; n < form.count; ++n) function(form, n);
  const Tensor left = matrixProduct(schur.vectors, form.tensor, dtype::c128);
  const std::vector<Complex128> values = toVector<Complex128>(matrixProduct(left, adjoint(schur.vectors), dtype::c128));
  double whole = 0;
  double lost = 0;
  for (const Complex128& value : values) {
    whole += std::abs(value);
    if (x.type().is(kReal)) lost += std::abs(value.imag());
  }
  Tensor result = fromVector(x.type(), x.shape(), values);
  if (!std::isfinite(whole) || lost > 1e-6 * whole) result.markUnspecified();
  return result;
}

}  // namespace

Tensor matrixSquareRoot(const Tensor& x) { return throughSchurForm(x, takeRoot); }
Tensor matrixLogarithm(const Tensor& x) { return throughSchurForm(x, takeLogarithm); }

}  // namespace assay::math
