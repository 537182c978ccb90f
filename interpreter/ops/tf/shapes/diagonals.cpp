// Ops that read, write or keep the diagonals of matrices.
#include "interpreter/math/diagonals.h"

#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"

namespace assay {
namespace {

// The alignment of the V3 ops, which names that of the upper diagonals first. The V2 ops align all to the left.
math::Band alignment(OpView& op, bool isV3) {
  if (!isV3) return {};
  const size_t align = op.choice("align", {"LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT"}, "RIGHT_LEFT");
  return {.upperAtEnd = align / 2 == 1, .lowerAtEnd = align % 2 == 1};
}

// `k` is one diagonal, or the lowest and the highest.
math::Band bandOf(math::Band aligned, const Ints& k) {
  require(k.size() == 1 || k.size() == 2, "k must have one or two elements, got ", k);
  require(k.front() <= k.back(), "the lowest diagonal, ", k.front(), ", is above the highest, ", k.back());
  aligned.lowest = k.front();
  aligned.highest = k.back();
  return aligned;
}

// A size of -1 is the least that holds the band; if both are, the matrices are square.
Tensor matricesFrom(const Tensor& packed, const math::Band& band, int64_t rows, int64_t columns,
                    const Tensor& padding) {
  const int64_t packedAxes = band.lowest == band.highest ? 1 : 2;
  math::requireRankAtLeast(packed, packedAxes, "the diagonals");
  math::requireRank(padding, 0, "the padding value");
  const int64_t leastRows = packed.dim(-1) - std::min<int64_t>(band.highest, 0);
  const int64_t leastColumns = packed.dim(-1) + std::max<int64_t>(band.lowest, 0);
  if (rows == -1 && columns == -1) rows = columns = std::max(leastRows, leastColumns);
  if (rows == -1) rows = leastRows;
  if (columns == -1) columns = leastColumns;
  require(std::min(rows - leastRows, columns - leastColumns) == 0, "the diagonals ", packed,
          " do not fit matrices of the shape [", rows, ", ", columns, "]");
  Shape shape(packed.shape().begin(), packed.shape().end() - packedAxes);
  shape.insert(shape.end(), {rows, columns});
  return math::writeDiagonals(math::broadcastTo(padding, shape), packed, band);
}

Tensor matrixDiag(const Tensor& diagonal) { return matricesFrom(diagonal, {}, -1, -1, Tensor(diagonal.type())); }

template <bool IsV3>
Kernel bandedMatrixDiag(OpView& op) {
  return [aligned = alignment(op, IsV3)](const Tensor& packed, const Ints& k, int64_t rows, int64_t columns,
                                         const Tensor& padding) {
    return matricesFrom(packed, bandOf(aligned, k), rows, columns, padding);
  };
}

Tensor matrixDiagPart(const Tensor& x) { return math::readDiagonals(x, {}, Tensor(x.type())); }

template <bool IsV3>
Kernel bandedMatrixDiagPart(OpView& op) {
  return [aligned = alignment(op, IsV3)](const Tensor& x, const Ints& k, const Tensor& padding) {
    require(padding.size() == 1, "the padding value must have one element, got ", padding);
    return math::readDiagonals(x, bandOf(aligned, k), padding.reshaped({}));
  };
}

Tensor matrixSetDiag(Tensor x, const Tensor& diagonal) { return math::writeDiagonals(std::move(x), diagonal); }

template <bool IsV3>
Kernel bandedMatrixSetDiag(OpView& op) {
  return [aligned = alignment(op, IsV3)](Tensor x, const Tensor& packed, const Ints& k) {
    return math::writeDiagonals(std::move(x), packed, bandOf(aligned, k));
  };
}

Tensor matrixBandPart(const Tensor& x, int64_t below, int64_t above) {
  math::requireRankAtLeast(x, 2, "the input");
  require(below <= x.dim(-2) && above <= x.dim(-1), "a band of ", below, " lower and ", above,
          " upper diagonals is wider than ", x);
  return math::bandPart(x, below, above);
}

// Diag and DiagPart see the two halves of a shape as the rows and the columns of one matrix.
Tensor diag(const Tensor& diagonal) {
  math::requireRankAtLeast(diagonal, 1, "the diagonal");
  Shape shape = diagonal.shape();
  shape.insert(shape.end(), diagonal.shape().begin(), diagonal.shape().end());
  return matrixDiag(diagonal.reshaped({diagonal.size()})).reshaped(std::move(shape));
}

Tensor diagPart(const Tensor& x) {
  const auto middle = x.shape().begin() + x.rank() / 2;
  const Shape half(x.shape().begin(), middle);
  require(half == Shape(middle, x.shape().end()), "the two halves of the shape of ", x, " must be equal");
  const int64_t length = elementCount(half);
  return matrixDiagPart(x.reshaped({length, length})).reshaped(half);
}

}  // namespace

void addTfDiagonals(Registry& ops) {
  const Registry::Shared all(ops, moves({0}));
  constexpr OpTraits kNumbers{.types = kBoolean | kNumeric};
  ops.add("tf.Diag", diag, {.types = kNumeric});
  ops.add("tf.DiagPart", diagPart, {.types = kNumeric});
  ops.add("tf.MatrixBandPart", matrixBandPart, kNumbers);
  ops.add("tf.MatrixDiag", matrixDiag, kNumbers);
  ops.add("tf.MatrixDiagPart", matrixDiagPart, kNumbers);
  ops.add("tf.MatrixDiagPartV2", bandedMatrixDiagPart<false>, kNumbers, moves({0, 2}));
  ops.add("tf.MatrixDiagPartV3", bandedMatrixDiagPart<true>, kNumbers, moves({0, 2}));
  ops.add("tf.MatrixDiagV2", bandedMatrixDiag<false>, kNumbers, moves({0, 4}));
  ops.add("tf.MatrixDiagV3", bandedMatrixDiag<true>, kNumbers, moves({0, 4}));
  ops.add("tf.MatrixSetDiag", matrixSetDiag, kNumbers, moves({0, 1}));
  ops.add("tf.MatrixSetDiagV2", bandedMatrixSetDiag<false>, kNumbers, moves({0, 1}));
  ops.add("tf.MatrixSetDiagV3", bandedMatrixSetDiag<true>, kNumbers, moves({0, 1}));
}

}  // namespace assay
