// Reads the slices that indices name, and converts between masks, positions and indices.
#include "interpreter/math/gather.h"

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/tf/indexing/bad_indices.h"
#include "interpreter/ops/tf/operands.h"

namespace assay {
namespace {

Kernel gather(OpView& op) {
  op.ignore({"validate_indices"});
  return [](const Tensor& x, const Tensor& indices) { return math::gather(x, indices); };
}

Kernel gatherV2(OpView& op) {
  return [batchRank = op.attr("batch_dims", 0)](const Tensor& x, const Tensor& indices, int64_t axis) {
    return math::gather(x, indices, axis, batchRank);
  };
}

Kernel gatherNd(OpView& op) {
  return [policy = tf::badIndexPolicy(op)](const Tensor& x, const Tensor& indices) {
    math::requireRankAtLeast(x, 1, "the operand");
    return math::gatherNd(x, indices, policy);
  };
}

Tensor where(const Tensor& condition) {
  require(condition.rank() >= 1 && condition.rank() <= 8, "the condition must have rank 1 to 8, got ", condition);
  return math::nonzeroIndices(tf::flushDenormals(condition));
}

Tensor unravelIndex(const Tensor& positions, const Tensor& dimensions) {
  const Shape shape = tf::integerVector(dimensions, "the dimensions");
  const auto highest = static_cast<int64_t>(dimensions.type().highestInteger());
  int64_t size = 1;
  for (const int64_t dimension : shape) {
    require(dimension > 0, "the dimensions ", shape, " must be positive");
    require(dimension <= highest / size, "the product of ", shape, " overflows ", dimensions.type());
    size *= dimension;
  }
  const Ints values = integerList(positions);
  require(!values.empty(), "there is no position to unravel");
  Tensor result(dtype::i64,
                positions.rank() == 0 ? Shape{std::ssize(shape)} : Shape{std::ssize(shape), positions.size()});
  const std::span<int64_t> out = result.mutableElements<int64_t>();
  for (size_t i = 0; i < values.size(); ++i) {
    require(values[i] < size, "position ", values[i], " is outside the shape ", shape);
    // A negative position is not refused, and gives negative indices.
    const Ints index = math::indexAt(values[i], shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) out[axis * values.size() + i] = index[axis];
  }
  return convert(result, positions.type());
}

}  // namespace

void addTfGather(Registry& ops) {
  ops.add("tf.Gather", gather, moves({0}) | indexedBy({1}));
  ops.add("tf.GatherNd", gatherNd, moves({0}) | indexedBy({1}));
  ops.add("tf.GatherV2", gatherV2, moves({0}) | indexedBy({1}));
  ops.add("tf.UnravelIndex", unravelIndex, {.types = kSigned}, indexedBy({0}));
  ops.add("tf.Where", where, {.types = kBoolean | kNumeric | kQint}, Fact::sizedByValues);
}

}  // namespace assay
