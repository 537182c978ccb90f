#include "interpreter/math/bases.h"

#include <cmath>

#include "interpreter/value/choice.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay::math {
namespace {

// Values this many roundings of the largest apart count as one.
constexpr double kRoundings = 16;

// The columns of a batch of matrices.
class Columns {
 public:
  explicit Columns(const Tensor& x) : like_(x), values_(toVector<Complex128>(x)), rows_(x.dim(-2)), count_(x.dim(-1)) {}

  int64_t count() const { return count_; }

  // Gives another basis of the space that these columns span. Equal keys make equal changes.
  void turn(int64_t matrix, int64_t first, int64_t end, uint64_t choice, uint64_t key = 0) {
    if (end - first > 1 && choice > 1) reflect(matrix, first, end, choice + key);
    for (int64_t column = first; column < end; ++column) {
      const uint64_t index = matrix + column + key;
      Complex128 factor = decidesOtherwise(choice, index) ? -1 : 1;
      if (like_.type().is(kComplex) && choice > 1) factor *= std::polar(1.0, static_cast<double>(choice * (index + 1)));
      for (int64_t row = 0; row < rows_; ++row) at(matrix, row, column) *= factor;
    }
  }

  Tensor finish() const { return fromVector(like_.type(), like_.shape(), values_); }

 private:
  Complex128& at(int64_t matrix, int64_t row, int64_t column) {
    return values_[(matrix * rows_ + row) * count_ + column];
  }

  void reflect(int64_t matrix, int64_t first, int64_t end, uint64_t seed) {
    std::vector<double> normal;
    double squares = 0;
    for (int64_t column = first; column < end; ++column) {
      normal.push_back(1 + static_cast<double>((seed + 1) * (column - first + 1) % 7));
      squares += normal.back() * normal.back();
    }
    for (int64_t row = 0; row < rows_; ++row) {
      Complex128 along = 0;
      for (int64_t column = first; column < end; ++column) along += at(matrix, row, column) * normal[column - first];
      for (int64_t column = first; column < end; ++column)
        at(matrix, row, column) -= along * (2 * normal[column - first] / squares);
    }
  }

  Tensor like_;
  std::vector<Complex128> values_;
  int64_t rows_;
  int64_t count_;
};

// Calls `visit(matrix, first, end, isZero)` for each run of equal values.
template <class Visitor>
void forEachRepeat(const Tensor& sorted, const Visitor& visit) {
  const std::vector<double> values = toVector<double>(sorted);
  const int64_t count = sorted.dim(-1);
  for (int64_t matrix = 0; matrix * count < sorted.size(); ++matrix) {
    const std::span<const double> own = std::span(values).subspan(matrix * count, count);
    const double near =
        std::ldexp(kRoundings * std::max(std::abs(own.front()), std::abs(own.back())), -sorted.type().precision());
    for (int64_t first = 0, end = 1; first < count; first = end++) {
      while (end < count && std::abs(own[end] - own[first]) <= near) ++end;
      visit(matrix, first, end, std::abs(own[first]) <= near);
    }
  }
}

}  // namespace

Svd chooseBases(Svd svd, uint64_t choice) {
  if (choice == 0) return svd;
  Columns u(svd.u);
  Columns v(svd.v);
  const int64_t count = svd.values.dim(-1);
  forEachRepeat(svd.values, [&](int64_t matrix, int64_t first, int64_t end, bool isZero) {
    if (u.count() == 0) return;
    // The vectors of a zero, like those beyond the values, have no partners.
    if (!isZero) {
      u.turn(matrix, first, end, choice);
      v.turn(matrix, first, end, choice);
    }
    if (end < count) return;
    u.turn(matrix, isZero ? first : end, u.count(), choice);
    v.turn(matrix, isZero ? first : end, v.count(), choice, 1);
  });
  svd.u = u.finish();
  svd.v = v.finish();
  return svd;
}

HermitianEigen chooseBases(HermitianEigen eigen, uint64_t choice) {
  if (choice == 0) return eigen;
  Columns vectors(eigen.vectors);
  forEachRepeat(eigen.values, [&](int64_t matrix, int64_t first, int64_t end, bool /*isZero*/) {
    vectors.turn(matrix, first, end, choice);
  });
  eigen.vectors = vectors.finish();
  return eigen;
}

Qr chooseBases(Qr qr, uint64_t choice) {
  const int64_t rows = qr.r.dim(-2);
  const int64_t columns = qr.r.dim(-1);
  if (choice == 0) {
    addMark(qr.q, Mark::free);
    markWhere(qr.r, Mark::free, [&](int64_t at) { return at % columns >= at / columns % rows; });
    return qr;
  }
  Columns q(qr.q);
  Columns r(adjoint(qr.r));
  const int64_t paired = std::min(rows, columns);
  for (int64_t matrix = 0; matrix * rows * qr.q.dim(-2) < qr.q.size(); ++matrix) {
    for (int64_t column = 0; column < paired; ++column) {
      q.turn(matrix, column, column + 1, choice);
      r.turn(matrix, column, column + 1, choice);
    }
    q.turn(matrix, paired, rows, choice);
  }
  qr.q = q.finish();
  qr.r = adjoint(r.finish());
  return qr;
}

}  // namespace assay::math
