// Ops that join several tensors into one, or cut one into several.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/operands.h"

namespace assay {
namespace {

Tensor concatAlong(const Tensor& axis, const Tensors& parts) {
  require(axis.rank() <= 1 && axis.size() == 1, "the axis must be a scalar, got ", axis);
  return math::concatenate(parts, integers(axis)[0]);
}

Tensor concatV2(const Tensors& parts, const Tensor& axis) { return concatAlong(axis, parts); }

Kernel parallelConcat(OpView& op) {
  return [expected = op.attr<PartialShape>("shape")](const Tensors& rows) {
    for (const Tensor& row : rows) require(row.dim(0) == 1, "each part must have one row, got ", row);
    Tensor result = math::concatenate(rows, 0);
    if (!compatible(result.shape(), expected)) fail(result, " does not have the shape ", shapeText(expected));
    return result;
  };
}

Kernel pack(OpView& op) {
  return [axis = op.attr("axis", 0)](const Tensors& items) { return math::stack(items, axis); };
}

Kernel unpack(OpView& op) {
  return [axis = op.attr("axis", 0), count = tf::pieceCount(op, "num")](const Tensor& x) {
    require(x.dim(axis) == count, "axis ", axis, " of ", x, " does not have the length ", count);
    return math::unstack(x, axis);
  };
}

Tensors cut(const Tensor& x, int64_t axis, const Ints& sizes) {
  Tensors pieces;
  for (int64_t start = 0; const int64_t size : sizes) {
    pieces.push_back(math::sliceAlong(x, axis, start, size));
    start += size;
  }
  return pieces;
}

Kernel split(OpView& op) {
  const int64_t count = tf::pieceCount(op, "num_split");
  verify(count > 0, "needs at least one result");
  return [count](int64_t axis, const Tensor& x) {
    require(x.dim(axis) % count == 0, "axis ", axis, " of ", x, " does not divide into ", count, " equal parts");
    return cut(x, axis, Ints(count, x.dim(axis) / count));
  };
}

// A size of -1 takes what the others leave.
Kernel splitV(OpView& op) {
  return [count = tf::pieceCount(op, "num_split")](const Tensor& x, const Tensor& given, const Tensor& axisOperand) {
    require(axisOperand.size() == 1, "the axis must have one element, got ", axisOperand);
    require(given.shape() == Shape{count}, "there must be a vector of ", count, " sizes, got ", given);
    const int64_t axis = integers(axisOperand)[0];
    Ints sizes = integers(given);
    const auto inferred = std::ranges::find(sizes, -1);
    int64_t left = x.dim(axis);
    for (auto size = sizes.begin(); size != sizes.end(); ++size) {
      if (size == inferred) continue;
      require(*size >= 0 && *size <= left, "sizes ", sizes, " do not fit axis ", axis, " of ", x);
      left -= *size;
    }
    if (inferred != sizes.end()) *inferred = std::exchange(left, 0);
    require(left == 0, "sizes ", sizes, " do not fill axis ", axis, " of ", x);
    return cut(x, axis, sizes);
  };
}

}  // namespace

void addTfJoining(Registry& ops) {
  ops.add("tf.Concat", concatAlong, {.typedOperand = 1}, moves(OperandSet::from(1)));
  ops.add("tf.ConcatV2", concatV2, moves(OperandSet::allButLast));
  ops.add("tf.Pack", pack, Flow::movement);
  ops.add("tf.ParallelConcat", parallelConcat, Flow::movement);
  ops.add("tf.Split", split, {.typedOperand = 1}, moves({1}));
  ops.add("tf.SplitV", splitV, moves({0}));
  ops.add("tf.Unpack", unpack, moves({0}));
}

}  // namespace assay
