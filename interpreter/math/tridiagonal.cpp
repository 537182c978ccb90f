#include "interpreter/math/tridiagonal.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

template <Inexact T>
struct System {
  using Size = decltype(std::abs(T()));
  // A row's three entries, from its leftmost one that is not yet eliminated.
  using Row = std::array<T, 3>;

  static Size scaleOf(const Row& row) { return std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]); }
  std::span<T> side(size_t row) const { return x.subspan(row * columns, columns); }

  void eliminate() {
    Size scale = scaleOf(rows[0]);
    for (size_t i = 0; i + 1 < rows.size(); ++i) {
      const Size nextScale = scaleOf(rows[i + 1]);
      const Size here = std::abs(rows[i][0]);
      const Size below = std::abs(rows[i + 1][0]);
      const bool swaps = pivoting == Pivoting::perturbed ? below > 0 && (here == 0 || below / nextScale > here / scale)
                                                         : pivoting == Pivoting::partial && below > here;
      if (swaps) {
        std::swap(rows[i], rows[i + 1]);
        std::ranges::swap_ranges(side(i), side(i + 1));
      } else {
        scale = nextScale;
      }
      const T factor = below == 0 ? T() : rows[i + 1][0] / rows[i][0];
      rows[i + 1] = {rows[i + 1][1] - factor * rows[i][1], rows[i + 1][2] - factor * rows[i][2], T()};
      for (size_t j = 0; j < columns; ++j) side(i + 1)[j] -= factor * side(i)[j];
    }
  }

  // Moves the pivot away from zero, by steps that double, until the values can be divided by it.
  static void divideSafely(std::span<T> values, T pivot, Size tolerance) {
    constexpr Size kLeast = std::numeric_limits<Size>::min();
    Size largest = 0;
    for (const T& value : values) largest = std::max(largest, std::abs(value));
    Size nudge = std::copysign(std::max(tolerance, kLeast), std::real(pivot));
    for (; std::abs(pivot) < 1 && (pivot == T() || largest > std::abs(pivot) / kLeast); nudge *= 2) pivot += nudge;
    const Size lift = std::abs(pivot) < kLeast ? 1 / kLeast : 1;
    for (T& value : values) value = value * lift * (T(1) / (pivot * lift));
  }

  void solve() {
    eliminate();
    if (pivoting != Pivoting::perturbed && std::ranges::any_of(rows, [](const Row& row) { return row[0] == T(); })) {
      std::ranges::fill(x, T(std::numeric_limits<Size>::quiet_NaN()));
      return;
    }
    // The engines leave the row before the last out of this.
    Size largest = firstSize;
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const T& entry : rows[i]) largest = i + 2 == rows.size() ? largest : std::max(largest, std::abs(entry));
    }
    for (size_t i = rows.size(); i-- > 0;) {
      for (size_t j = 0; j < columns; ++j) {
        for (size_t k = 1; k < 3 && i + k < rows.size(); ++k) side(i)[j] -= rows[i][k] * side(i + k)[j];
        if (pivoting != Pivoting::perturbed) side(i)[j] /= rows[i][0];
      }
      if (pivoting == Pivoting::perturbed)
        divideSafely(side(i), rows[i][0], std::numeric_limits<Size>::epsilon() * largest);
    }
  }

  std::vector<Row> rows;
  std::span<T> x;
  size_t columns;
  Pivoting pivoting;
  Size firstSize = std::max(std::abs(rows[0][0]), std::abs(rows[0][1]));
};

}  // namespace

Tensor solveTridiagonal(const Tensor& below, const Tensor& diagonal, const Tensor& above, const Tensor& b,
                        Pivoting pivoting) {
  requireRankAtLeast(b, 2, "the right-hand sides");
  const Shape shape(b.shape().begin(), b.shape().end() - 1);
  require(below.shape() == shape && diagonal.shape() == shape && above.shape() == shape,
          "the diagonals must have the shape ", shape, " to fit ", b);
  return withComputeType<kInexact>(b.type(), [&]<class T>() {
    std::vector<T> x = toVector<T>(b);
    const int64_t size = b.dim(-2);
    const int64_t columns = b.dim(-1);
    for (int64_t first = 0; first * columns < b.size(); first += size) {
      std::vector<std::array<T, 3>> rows;
      for (int64_t i = first; i < first + size; ++i)
        rows.push_back({elementAt<T>(below, i), elementAt<T>(diagonal, i), elementAt<T>(above, i)});
      rows.back()[2] = T();
      rows[0] = {rows[0][1], rows[0][2], T()};
      System<T>{std::move(rows), std::span(x).subspan(first * columns, size * columns), static_cast<size_t>(columns),
                pivoting}
          .solve();
    }
    return fromVector(b.type(), b.shape(), x);
  });
}

}  // namespace assay::math
