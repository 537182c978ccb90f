// Ops that permute or repeat the elements of one tensor.
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rearrange.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/tf/operands.h"

namespace assay {
namespace {

Tensor transpose(const Tensor& x, const Tensor& permutation) {
  return math::transpose(x, tf::integerVector(permutation, "the permutation"));
}

Tensor conjugateTranspose(const Tensor& x, const Tensor& permutation) {
  return tf::conjugate(transpose(x, permutation));
}

Tensor invertPermutation(const Tensor& x) {
  const Ints permutation = tf::integerVector(x, "the permutation");
  math::requirePermutation(permutation, x.size());
  Ints inverse(permutation.size());
  for (int64_t i = 0; i < x.size(); ++i) inverse[permutation[i]] = i;
  return fromVector(x.type(), inverse);
}

Tensor tile(const Tensor& x, const Tensor& multiples) {
  return math::tile(x, tf::integerVector(multiples, "the multiples"));
}

Tensor reverse(const Tensor& x, const Tensor& flags) {
  verify(flags.type().is(kBoolean), "expected a boolean operand, got ", flags);
  if (x.rank() == 0) return x;
  require(flags.shape() == Shape{x.rank()}, "there must be one flag for each axis of ", x, ", got ", flags);
  Ints axes = math::sequence(x.rank());
  std::erase_if(axes, [&](int64_t axis) { return !flags.elements<bool>()[axis]; });
  return math::reverse(x, axes);
}

// TensorFlow does not look at the axes when there is nothing to reverse.
Tensor reverseV2(const Tensor& x, const Tensor& listed) {
  if (x.rank() == 0 || x.size() == 0) return x;
  Ints axes = tf::integerVector(listed, "the axes");
  for (int64_t& axis : axes) axis = math::wrapAxis(axis, x.rank());
  return math::reverse(x, axes);
}

Kernel reverseSequence(OpView& op) {
  return [sequence = op.attr<int64_t>("seq_dim"), batch = op.attr("batch_dim", 0)](const Tensor& x,
                                                                                   const Tensor& lengths) {
    return math::reverseSequences(x, tf::integerVector(lengths, "the lengths"), sequence, batch);
  };
}

Tensor roll(Tensor x, const Tensor& shift, const Tensor& axis) {
  math::requireRankAtLeast(x, 1, "the input");
  math::requireSameShape(shift, axis);
  const Ints shifts = integerList(shift);
  for (size_t i = 0; const int64_t along : integerList(axis)) x = math::roll(x, along, shifts[i++]);
  return x;
}

Tensor spaceToBatchND(const Tensor& x, const Tensor& block, const Tensor& paddings) {
  const Ints sizes = tf::integerVector(block, "the block");
  return math::spaceToBatch(x, sizes, math::edgesOf(paddings, block.size(), "the paddings"), Tensor(x.type()));
}

Tensor batchToSpaceND(const Tensor& x, const Tensor& block, const Tensor& crops) {
  const Ints sizes = tf::integerVector(block, "the block");
  return math::batchToSpace(x, sizes, math::edgesOf(crops, block.size(), "the crops"));
}

int64_t blockSize(OpView& op) {
  const auto size = op.attr<int64_t>("block_size");
  verify(size >= 2, "the block size must be 2 or more, got ", size);
  return size;
}

template <Tensor (*General)(const Tensor&, const Tensor&, const Tensor&)>
Kernel withSquareBlock(OpView& op) {
  return [block = fromVector(dtype::i64, Ints(2, blockSize(op)))](const Tensor& x, const Tensor& edges) {
    math::requireRank(x, 4, "the input");
    return General(x, block, edges);
  };
}

template <Tensor (*Move)(const Tensor&, int64_t)>
Kernel inDataFormat(OpView& op) {
  const int64_t block = blockSize(op);
  switch (op.choice("data_format", {"NHWC", "NCHW", "NCHW_VECT_C"}, "NHWC")) {
    case 0:
      return [block](const Tensor& x) { return Move(x, block); };
    case 1:
      return [block](const Tensor& x) {
        math::requireRank(x, 4, "the input");
        return math::transpose(Move(math::transpose(x, {0, 2, 3, 1}), block), {0, 3, 1, 2});
      };
    default:
      unsupported("the data format NCHW_VECT_C");
  }
}

}  // namespace

void addTfReordering(Registry& ops) {
  constexpr OpTraits kHasZero{.types = kBoolean | kNumeric | kQint | kString};
  ops.add("tf.BatchToSpace", withSquareBlock<batchToSpaceND>, moves({0}));
  ops.add("tf.BatchToSpaceND", batchToSpaceND, moves({0}));
  ops.add("tf.ConjugateTranspose", conjugateTranspose, moves({0}));
  ops.add("tf.DepthToSpace", inDataFormat<math::depthToSpace>, moves({0}));
  ops.add("tf.InvertPermutation", invertPermutation, {.types = kSigned}, indexedBy({0}));
  ops.add("tf.Reverse", reverse, moves({0}));
  ops.add("tf.ReverseSequence", reverseSequence, moves({0}) | indexedBy({1}));
  ops.add("tf.ReverseV2", reverseV2, moves({0}));
  ops.add("tf.Roll", roll, moves({0}));
  ops.add("tf.SpaceToBatch", withSquareBlock<spaceToBatchND>, kHasZero, moves({0}));
  ops.add("tf.SpaceToBatchND", spaceToBatchND, kHasZero, moves({0}));
  ops.add("tf.SpaceToDepth", inDataFormat<math::spaceToDepth>, moves({0}));
  ops.add("tf.Tile", tile, moves({0}));
  ops.add("tf.Transpose", transpose, moves({0}));
}

}  // namespace assay
