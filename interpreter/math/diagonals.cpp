#include "interpreter/math/diagonals.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"

namespace assay::math {
namespace {

int64_t diagonalLength(int64_t rows, int64_t columns, int64_t lowest, int64_t highest) {
  return std::min(rows + std::min<int64_t>(highest, 0), columns - std::max<int64_t>(lowest, 0));
}

Shape packedShape(const Tensor& matrices, const Band& band) {
  requireRankAtLeast(matrices, 2, "the input");
  const int64_t rows = matrices.dim(-2);
  const int64_t columns = matrices.dim(-1);
  for (const int64_t diagonal : {band.lowest, band.highest}) {
    require(diagonal == 0 || (diagonal > -rows && diagonal < columns), matrices, " has no diagonal ", diagonal);
  }
  require(band.lowest <= band.highest, "the lowest diagonal, ", band.lowest, ", is above the highest, ", band.highest);
  Shape shape(matrices.shape().begin(), matrices.shape().end() - 2);
  if (band.lowest != band.highest) shape.push_back(checkedAdd(band.highest + 1, -band.lowest));
  shape.push_back(diagonalLength(rows, columns, band.lowest, band.highest));
  return shape;
}

// Calls `visit` with each diagonal's layouts in the matrices and in the packed band, and the shape that they walk.
template <class Visitor>
void forEachDiagonal(const Shape& shape, const Band& band, Visitor visit) {
  if (elementCount(shape) == 0) return;
  const int64_t rows = shape[shape.size() - 2];
  const int64_t columns = shape.back();
  const int64_t batch = elementCount(shape) / rows / columns;
  const int64_t longest = diagonalLength(rows, columns, band.lowest, band.highest);
  for (int64_t diagonal = band.lowest; diagonal <= band.highest; ++diagonal) {
    const int64_t length = diagonalLength(rows, columns, diagonal, diagonal);
    const int64_t indent = (diagonal > 0 ? band.upperAtEnd : band.lowerAtEnd) ? longest - length : 0;
    visit(Layout{diagonal > 0 ? diagonal : -diagonal * columns, {rows * columns, columns + 1}},
          Layout{(band.highest - diagonal) * longest + indent, {(band.highest - band.lowest + 1) * longest, 1}},
          Shape{batch, length});
  }
}

}  // namespace

Tensor readDiagonals(const Tensor& matrices, const Band& band, const Tensor& padding) {
  requireRank(padding, 0, "the padding value");
  Tensor packed = broadcastTo(padding, packedShape(matrices, band));
  forEachDiagonal(matrices.shape(), band, [&](const Layout& inMatrices, const Layout& inPacked, const Shape& walk) {
    copyStrided(matrices, inMatrices, packed, inPacked, walk);
  });
  return packed;
}

Tensor writeDiagonals(Tensor matrices, const Tensor& packed, const Band& band) {
  const Shape expected = packedShape(matrices, band);
  require(packed.shape() == expected, "the diagonals must have the shape ", expected, ", got ", packed);
  const Shape shape = matrices.shape();
  forEachDiagonal(shape, band, [&](const Layout& inMatrices, const Layout& inPacked, const Shape& walk) {
    copyStrided(packed, inPacked, matrices, inMatrices, walk);
  });
  return matrices;
}

Tensor bandPart(const Tensor& matrices, int64_t below, int64_t above) {
  requireRankAtLeast(matrices, 2, "the input");
  if (matrices.size() == 0) return matrices;
  const int64_t rows = matrices.dim(-2);
  const int64_t columns = matrices.dim(-1);
  Tensor result(matrices.type(), matrices.shape());
  for (int64_t line = 0; line < matrices.size() / columns; ++line) {
    const int64_t row = line % rows;
    const int64_t first = below < 0 ? 0 : std::max<int64_t>(row - below, 0);
    const int64_t end = above < 0 ? columns : std::min(row + std::min(above, columns) + 1, columns);
    if (first < end) copyRun(matrices, line * columns + first, result, line * columns + first, end - first);
  }
  return result;
}

}  // namespace assay::math
