#include "interpreter/math/rearrange.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"

namespace assay::math {
namespace {

// The number of cells in a block.
int64_t checkBlock(const Tensor& x, const Ints& block, const Edges& edges) {
  requireRankAtLeast(x, std::ssize(block) + 1, "the input");
  require(edges.low.size() == block.size(), "there must be a pair of edges for each axis of the block ", block);
  require(std::ranges::all_of(block, [](int64_t size) { return size > 0; }), "block ", block, " must be positive");
  return elementCount(block);
}

// Amounts for the spatial axes, as amounts for every axis.
Ints forAllAxes(Ints amounts, int64_t rank, int64_t sign) {
  for (int64_t& amount : amounts) amount *= sign;
  amounts.insert(amounts.begin(), 0);
  amounts.resize(rank);
  return amounts;
}

// Walks a tensor of the shape `space` in the order [cell of the block..., batch, block..., remaining axes].
std::pair<Layout, Shape> walkByCells(const Shape& space, const Ints& block) {
  const Ints strides = stridesOf(space);
  Layout layout{0, strides};
  Shape walk = space;
  for (size_t i = 0; i < block.size(); ++i) {
    layout.strides[i + 1] *= block[i];
    walk[i + 1] /= block[i];
  }
  layout.strides.insert(layout.strides.begin(), strides.begin() + 1, strides.begin() + 1 + std::ssize(block));
  walk.insert(walk.begin(), block.begin(), block.end());
  return {layout, walk};
}

void checkDepthBlock(const Tensor& x, int64_t block) {
  requireRank(x, 4, "the input");
  require(block > 0, "the block size must be positive, got ", block);
}

}  // namespace

Edges edgesOf(const Tensor& matrix, int64_t count, std::string_view what) {
  require(matrix.shape() == Shape{count, 2}, what, " must have the shape [", count, ", 2], got ", matrix);
  const Ints amounts = integers(matrix);
  Edges edges;
  for (size_t i = 0; i < amounts.size(); ++i) {
    require(amounts[i] >= 0, what, " must not be negative, got ", amounts[i]);
    (i % 2 == 0 ? edges.low : edges.high).push_back(amounts[i]);
  }
  return edges;
}

Tensor spaceToBatch(const Tensor& x, const Ints& block, const Edges& paddings, const Tensor& padding) {
  const int64_t cells = checkBlock(x, block, paddings);
  const Tensor padded = pad(x, padding, forAllAxes(paddings.low, x.rank(), 1), forAllAxes(paddings.high, x.rank(), 1));
  Shape shape = padded.shape();
  shape[0] = checkedMultiply(shape[0], cells);
  for (size_t i = 0; i < block.size(); ++i) {
    require(shape[i + 1] % block[i] == 0, "block ", block, " does not divide the padded shape ", padded.shape());
    shape[i + 1] /= block[i];
  }
  const auto [layout, walk] = walkByCells(padded.shape(), block);
  return readStrided(padded, layout, walk).reshaped(shape);
}

Tensor batchToSpace(const Tensor& x, const Ints& block, const Edges& crops) {
  const int64_t cells = checkBlock(x, block, crops);
  require(x.dim(0) % cells == 0, "the ", cells, " cells of a block do not divide the batch of ", x);
  Shape shape = x.shape();
  shape[0] /= cells;
  for (size_t i = 0; i < block.size(); ++i) shape[i + 1] = checkedMultiply(shape[i + 1], block[i]);
  Tensor space = Tensor::uninitialized(x.type(), shape);
  const auto [layout, walk] = walkByCells(shape, block);
  copyStrided(x, {0, stridesOf(walk)}, space, layout, walk);
  return pad(space, Tensor(x.type()), forAllAxes(crops.low, x.rank(), -1), forAllAxes(crops.high, x.rank(), -1));
}

Tensor spaceToDepth(const Tensor& x, int64_t block) {
  checkDepthBlock(x, block);
  require(x.dim(1) % block == 0 && x.dim(2) % block == 0, "the block size ", block,
          " does not divide the height and width of ", x);
  const int64_t height = x.dim(1) / block;
  const int64_t width = x.dim(2) / block;
  return transpose(x.reshaped({x.dim(0), height, block, width, block, x.dim(3)}), {0, 1, 3, 2, 4, 5})
      .reshaped({x.dim(0), height, width, checkedMultiply(checkedMultiply(block, block), x.dim(3))});
}

Tensor depthToSpace(const Tensor& x, int64_t block) {
  checkDepthBlock(x, block);
  const int64_t cells = checkedMultiply(block, block);
  require(x.dim(3) % cells == 0, "the ", cells, " cells of a block do not divide the depth of ", x);
  const int64_t depth = x.dim(3) / cells;
  return transpose(x.reshaped({x.dim(0), x.dim(1), x.dim(2), block, block, depth}), {0, 1, 3, 2, 4, 5})
      .reshaped({x.dim(0), checkedMultiply(x.dim(1), block), checkedMultiply(x.dim(2), block), depth});
}

Ints mirroredIndices(int64_t length, int64_t low, int64_t high, Mirror mirror) {
  const int64_t skipped = mirror == Mirror::reflect ? 1 : 0;
  require(std::min(low, high) >= 0 && std::max(low, high) <= length - skipped, "cannot mirror ", low, " and ", high,
          " elements of an axis of length ", length);
  Tensor positions = Tensor::uninitialized(dtype::i64, {checkedAdd(checkedAdd(low, high), length)});
  for (int64_t index = -low; int64_t& shown : positions.mutableElements<int64_t>()) {
    shown = index < 0 ? skipped - 1 - index : std::min(index, 2 * length - 1 - skipped - index);
    ++index;
  }
  return integers(positions);
}

Tensor mirrorPad(const Tensor& x, const Edges& paddings, Mirror mirror) {
  require(std::ssize(paddings.low) == x.rank(), "there must be a pair of paddings for each axis of ", x);
  Tensor result = x;
  for (int64_t axis = x.rank(); axis-- > 0;) {
    const Ints indices = mirroredIndices(x.dim(axis), paddings.low[axis], paddings.high[axis], mirror);
    if (std::ssize(indices) != x.dim(axis)) result = takeAlong(result, axis, indices);
  }
  return result;
}

Tensor oneHot(const Tensor& indices, int64_t depth, const Tensor& on, const Tensor& off, int64_t axis) {
  require(axis >= -1 && axis <= indices.rank(), "axis ", axis, " must be -1 or an axis of the result");
  require(depth >= 0, "the depth must not be negative, got ", depth);
  requireRank(on, 0, "the on value");
  requireRank(off, 0, "the off value");
  if (axis == -1) axis = indices.rank();
  Shape shape = indices.shape();
  shape.insert(shape.begin() + axis, depth);
  Tensor result = broadcastTo(off, shape);
  const int64_t inner = AxisSplit(shape, axis).inner;
  for (int64_t at = 0; const int64_t index : integers(indices)) {
    if (index >= 0 && index < depth) copyRun(on, 0, result, (at / inner * depth + index) * inner + at % inner, 1);
    ++at;
  }
  return result;
}

Tensor reverseSequences(const Tensor& x, const Ints& lengths, int64_t sequenceAxis, int64_t batchAxis) {
  requireDistinctAxes(Ints{sequenceAxis, batchAxis}, x.rank(), "the sequence and batch axes");
  require(std::ssize(lengths) == x.dim(batchAxis), "there must be one length for each index along axis ", batchAxis,
          " of ", x, ", got ", lengths.size());
  const Ints strides = stridesOf(x.shape());
  Layout forward{0, strides};
  Layout backward{0, strides};
  backward.strides[sequenceAxis] *= -1;
  Shape item = x.shape();
  item[batchAxis] = 1;
  Tensor result = x;
  for (const int64_t length : lengths) {
    require(length >= 0 && length <= x.dim(sequenceAxis), "length ", length, " is not in [0, ", x.dim(sequenceAxis),
            "]");
    item[sequenceAxis] = length;
    backward.offset = forward.offset + (length - 1) * strides[sequenceAxis];
    copyStrided(x, backward, result, forward, item);
    forward.offset += strides[batchAxis];
  }
  return result;
}

Tensor roll(const Tensor& x, int64_t axis, int64_t shift) {
  const int64_t length = x.dim(axis);
  if (x.size() == 0) return x;
  const int64_t moved = floorRemainder(shift, length);
  return concatenate(Tensors{sliceAlong(x, axis, length - moved, moved), sliceAlong(x, axis, 0, length - moved)}, axis);
}

}  // namespace assay::math
