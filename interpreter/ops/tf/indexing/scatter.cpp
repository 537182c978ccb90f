// Writes slices to the places that indices name, and deals rows out and back in.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rows.h"
#include "interpreter/ops/tf/indexing/bad_indices.h"
#include "interpreter/ops/tf/indexing/races.h"
#include "interpreter/ops/tf/operands.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using math::Combine;

Tensor scatterInto(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine, math::BadIndex policy) {
  math::requireRankAtLeast(x, 1, "the tensor to update");
  math::requireRankAtLeast(indices, 2, "the indices");
  require(indices.size() == 0 ? updates.size() == 0 : x.size() > 0, "cannot scatter ", updates, " at ", indices,
          " into ", x);
  return tf::scatterNdUnordered(std::move(x), indices, updates, combine, policy);
}

template <Combine How>
Kernel tensorScatter(OpView& op) {
  return [policy = tf::badIndexPolicy(op)](Tensor x, const Tensor& indices, const Tensor& updates) {
    return scatterInto(std::move(x), indices, updates, How, policy);
  };
}

// It takes a vector for indices into the first axis too, of which the engine applies only the first.
Kernel nonAliasingAdd(OpView& op) {
  return [policy = tf::badIndexPolicy(op)](Tensor x, const Tensor& indices, const Tensor& updates) {
    if (indices.rank() == 1 && indices.size() > 1) unsupported("a vector of several indices is not supported");
    const Tensor rows = indices.rank() == 1 ? indices.reshaped({indices.size(), 1}) : indices;
    return scatterInto(std::move(x), rows, updates, Combine::add, policy);
  };
}

Kernel scatterNd(OpView& op) {
  return [policy = tf::badIndexPolicy(op)](const Tensor& indices, const Tensor& updates, const Tensor& shape) {
    return scatterInto({updates.type(), tf::integerVector(shape, "the shape")}, indices, updates, Combine::add, policy);
  };
}

// Row numbers wrap around.
template <Combine How>
Tensor inplace(Tensor x, const Tensor& rows, const Tensor& updates) {
  math::requireRank(rows, 1, "the row numbers");
  math::requireRankAtLeast(x, 1, "the tensor to update");
  Shape wanted = x.shape();
  wanted[0] = rows.size();
  require(updates.shape() == wanted, "the updates must have the shape ", wanted, ", got ", updates);
  if (x.size() == 0) return x;
  const int64_t count = x.dim(0);
  Ints wrapped = integers(rows);
  for (int64_t& row : wrapped) row = (row % count + count) % count;
  const int64_t length = x.size() / count;
  return math::scatterRows(std::move(x), wrapped, updates, length, How);
}

// `x` with one row for each of `indices`, which has its leading dimensions.
Tensor rowsFor(const Tensor& x, const Tensor& indices) {
  return x.reshaped(math::joinShapes({indices.size()}, tf::shapePerIndex(x, indices, "the indices")));
}

Kernel dynamicPartition(OpView& op) {
  return [count = tf::pieceCount(op, "num_partitions")](const Tensor& x, const Tensor& partitions) {
    const Tensor rows = rowsFor(x, partitions);
    std::vector<Ints> members(count);
    int64_t row = 0;
    for (const int64_t partition : integers(partitions)) {
      require(partition >= 0 && partition < count, "partition ", partition, " is not in [0, ", count, ")");
      members[partition].push_back(row++);
    }
    Tensors results;
    for (const Ints& chosen : members) results.push_back(math::takeAlong(rows, 0, chosen));
    return results;
  };
}

// Nothing is promised of a row that no index names, nor in parallel of one that several name.
template <bool Parallel>
Tensor dynamicStitch(const Tensors& operands) {
  const size_t count = operands.size() / 2;
  verify(count > 0 && operands.size() % 2 == 0, "takes as many index operands as data operands, and at least one");
  Ints indices;
  Tensors parts;
  for (size_t i = 0; i < count; ++i) {
    parts.push_back(rowsFor(operands[count + i], operands[i]));
    std::ranges::copy(integers(operands[i]), std::back_inserter(indices));
  }
  const Tensor rows = math::concatenate(parts, 0);
  Shape shape = rows.shape();
  shape[0] = indices.empty() ? 0 : checkedAdd(std::max<int64_t>(std::ranges::max(indices), -1), 1);
  const auto scatter = Parallel ? tf::scatterUnordered : math::scatter;
  Tensor result = scatter({rows.type(), shape}, fromVector(dtype::i64, indices), rows, Combine::replace);

  if (result.size() == 0) return result;
  std::vector<bool> isNamed(shape[0]);
  for (const int64_t index : indices) isNamed[index] = true;
  markWhere(result, Mark::free, [&, length = result.size() / shape[0]](int64_t at) { return !isNamed[at / length]; });
  return result;
}

}  // namespace

void addTfScatter(Registry& ops) {
  const OpFacts combines = accumulates({0, 2}) | indexedBy({1});
  const OpFacts stitches = moves(OperandSet::secondHalf) | indexedBy(OperandSet::firstHalf) | Fact::sizedByValues;
  ops.add("tf.DynamicPartition", dynamicPartition, moves({0}) | indexedBy({1}) | Fact::sizedByValues);
  ops.add("tf.DynamicStitch", dynamicStitch<false>, stitches);
  ops.add("tf.InplaceAdd", inplace<Combine::add>, {.types = kNumeric}, combines | Fact::orderFree);
  ops.add("tf.InplaceSub", inplace<Combine::subtract>, {.types = kNumeric}, combines | Fact::orderFree);
  ops.add("tf.InplaceUpdate", inplace<Combine::replace>, moves({0, 2}) | indexedBy({1}));
  ops.add("tf.ParallelDynamicStitch", dynamicStitch<true>, stitches);
  ops.add("tf.ScatterNd", scatterNd, {.types = kBoolean | kNumeric | kString, .typedOperand = 1},
          accumulates({1}) | indexedBy({0}) | Fact::orderFree);
  ops.add("tf.ScatterNdNonAliasingAdd", nonAliasingAdd, {.types = kBoolean | kNumeric}, combines | Fact::orderFree);
  ops.add("tf.TensorScatterAdd", tensorScatter<Combine::add>, {.types = kBoolean | kNumeric},
          combines | Fact::orderFree);
  ops.add("tf.TensorScatterMax", tensorScatter<Combine::max>, {.types = kBoolean | kInteger | kReal}, combines);
  ops.add("tf.TensorScatterMin", tensorScatter<Combine::min>, {.types = kBoolean | kInteger | kReal}, combines);
  ops.add("tf.TensorScatterSub", tensorScatter<Combine::subtract>, {.types = kNumeric}, combines | Fact::orderFree);
  ops.add("tf.TensorScatterUpdate", tensorScatter<Combine::replace>, moves({0, 2}) | indexedBy({1}));
}

}  // namespace assay
