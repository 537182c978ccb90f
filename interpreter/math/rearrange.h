// The rearrangements that TensorFlow and TFLite share, for elements of any type. See diagonals.h for matrices.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Amounts before and after each of some axes.
struct Edges {
  Ints low;
  Ints high;
};

// From an integer matrix of shape [count, 2], none of it negative. `what` names it in errors.
Edges edgesOf(const Tensor& matrix, int64_t count, std::string_view what);

// `block` and the edges apply to the axes after the first. `padding` is a scalar.
Tensor spaceToBatch(const Tensor& x, const Ints& block, const Edges& paddings, const Tensor& padding);
Tensor batchToSpace(const Tensor& x, const Ints& block, const Edges& crops);

// On [batch, height, width, depth].
Tensor spaceToDepth(const Tensor& x, int64_t block);
Tensor depthToSpace(const Tensor& x, int64_t block);

// A symmetric mirror repeats the element at the edge; a reflecting one does not.
enum class Mirror : uint8_t { reflect, symmetric };

// For each position of a padded axis, the index that it shows.
Ints mirroredIndices(int64_t length, int64_t low, int64_t high, Mirror mirror);
Tensor mirrorPad(const Tensor& x, const Edges& paddings, Mirror mirror);

// `axis` is that of the result, -1 for the last. An index outside [0, depth) gives `off` alone.
Tensor oneHot(const Tensor& indices, int64_t depth, const Tensor& on, const Tensor& off, int64_t axis);

// Reverses the first lengths[b] elements along `sequenceAxis` of each item b along `batchAxis`.
Tensor reverseSequences(const Tensor& x, const Ints& lengths, int64_t sequenceAxis, int64_t batchAxis);

// Moves elements toward higher indices along an axis; those that leave return at the front.
Tensor roll(const Tensor& x, int64_t axis, int64_t shift);

}  // namespace assay::math
