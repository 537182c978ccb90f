// Ops that find distinct values or count the values in bins.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/gather.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/tf/sparse/ragged_tensor.h"
#include "interpreter/ops/tf/sparse/sparse_tensor.h"
#include "interpreter/ops/tf/unspecified.h"

namespace assay {
namespace {

// TensorFlow hashes a bf16 by its bits, and so tells its denormals from zero.
math::EqualSlices equalSlices(const Tensor& x, int64_t axis) {
  return {x.type() == dtype::bf16 ? x : tf::flushDenormals(x), axis};
}

template <bool TakesAxis, bool WithCounts>
Kernel unique(OpView& op) {
  verify(op.operandCount() == (TakesAxis ? 2 : 1), "has the wrong number of operands");
  return [type = op.resultType(1).element](const Tensor& x, const Tensor* axes) {
    int64_t axis = 0;
    if (axes != nullptr)
      require(axes->rank() == 1 && axes->size() <= 1, "expected a list of at most one axis, got ", *axes);
    if (axes != nullptr && axes->size() == 1) {
      axis = math::wrapAxis(integers(*axes)[0], x.rank());
    } else {
      math::requireRank(x, 1, "the operand");
    }
    const math::EqualSlices slices = equalSlices(x, axis);
    Tensors results{math::takeAlong(x, axis, slices.firsts), fromVector(type, slices.classOf)};
    if (WithCounts) results.push_back(fromVector(type, slices.counts));
    return results;
  };
}

Kernel listDiff(OpView& op) {
  return [type = op.resultType(1).element](const Tensor& x, const Tensor& removed) {
    math::requireRank(x, 1, "the list");
    math::requireRank(removed, 1, "the values to remove");
    const math::EqualSlices slices = equalSlices(math::concatenate(Tensors{removed, x}, 0), 0);
    Ints kept = math::sequence(x.size());
    std::erase_if(kept, [&](int64_t i) { return slices.firsts[slices.classOf[removed.size() + i]] < removed.size(); });
    return Tensors{math::takeAlong(x, 0, kept), fromVector(type, kept)};
  };
}

// Counts each value in the row of the result that `rows` gives it. `shape` ends in the number of bins, and values
// past them are dropped. Empty weights count 1 each.
Tensor countInBins(const Tensor& values, const Ints& rows, const Shape& shape, const Tensor& weights, bool binary) {
  require(weights.size() == 0 || weights.shape() == values.shape(), "the weights must be empty or have the shape of ",
          values, ", got ", weights);
  const bool weighted = weights.size() > 0 && !binary;
  Tensor counts(weights.type(), shape);
  Ints bins = integers(values);
  for (size_t i = 0; i < bins.size(); ++i) {
    require(bins[i] >= 0, "cannot count the negative value ", bins[i]);
    bins[i] = bins[i] < shape.back() ? (rows.empty() ? 0 : rows[i]) * shape.back() + bins[i] : -1;
  }
  const Tensor updates = weighted ? weights : math::broadcastTo(fromScalar(weights.type(), 1), values.shape());
  return math::scatterRows(std::move(counts), bins, updates, 1, binary ? math::Combine::replace : math::Combine::add);
}

Tensor bincount(const Tensor& values, int64_t size, const Tensor& weights) {
  return countInBins(values, {}, {size}, weights, false);
}

Kernel denseBincount(OpView& op) {
  return [binary = op.attr("binary_output", false)](const Tensor& values, int64_t size, const Tensor& weights) {
    require(values.rank() <= 2, "the values must have rank 2 or less, got ", values);
    if (values.rank() < 2) return countInBins(values, {}, {size}, weights, binary);
    Ints rows = math::sequence(values.size());
    for (int64_t& row : rows) row /= values.dim(1);
    return countInBins(values, rows, {values.dim(0), size}, weights, binary);
  };
}

Kernel raggedBincount(OpView& op) {
  return [binary = op.attr("binary_output", false)](const Tensor& splits, const Tensor& values, int64_t size,
                                                    const Tensor& weights) {
    const Ints rows = tf::rowOfEachValue(tf::rowSplits(splits, values.size()));
    return countInBins(values, rows, {splits.size() - 1, size}, weights, binary);
  };
}

Kernel sparseBincount(OpView& op) {
  return [binary = op.attr("binary_output", false)](const Tensor& indices, const Tensor& values, const Tensor& shape,
                                                    int64_t size, const Tensor& weights) {
    const tf::SparseTensor sparse(indices, values, shape);
    sparse.requireInside();
    require(sparse.rank() > 0, "the sparse tensor must have rank 1 or more");
    if (sparse.rank() == 1) return countInBins(values, {}, {size}, weights, binary);
    return countInBins(values, sparse.coordinates(0), {sparse.shape[0], size}, weights, binary);
  };
}

// Values outside the range go to the bins at its ends.
Kernel histogramFixedWidth(OpView& op) {
  return [type = op.resultType().element](const Tensor& values, const Tensor& range, int64_t count) {
    require(range.shape() == Shape{2}, "the range must be a pair, got ", range);
    const auto low = elementAt<double>(range, 0);
    const auto high = elementAt<double>(range, 1);
    require(low < high, "the range from ", low, " to ", high, " is empty");
    require(count > 0, "the number of bins must be positive, got ", count);
    require(!tf::hasNaN(values), "cannot put NaN in a bin");
    const auto bins = static_cast<double>(count);
    const double width = high / bins - low / bins;
    Tensor result(dtype::i64, {count});
    const std::span<int64_t> counts = result.mutableElements<int64_t>();
    for (const double value : toVector<double>(values)) {
      ++counts[static_cast<size_t>(std::fmin(std::fmax((value - low) / width, 0), bins - 1))];
    }
    return convert(result, type);
  };
}

}  // namespace

void addTfCounting(Registry& ops) {
  constexpr OpTraits kComparable{.types = kBoolean | kNumeric | kString};
  constexpr OpTraits kCounted{.types = kSigned};
  ops.add("tf.Bincount", bincount, kCounted, indexedBy({0}) | Fact::orderFree);
  ops.add("tf.DenseBincount", denseBincount, kCounted, indexedBy({0}) | Fact::orderFree);
  ops.add("tf.HistogramFixedWidth", histogramFixedWidth, {.types = kInteger | kReal});
  ops.add("tf.ListDiff", listDiff, kComparable, Fact::sizedByValues);
  ops.add("tf.RaggedBincount", raggedBincount, kCounted, indexedBy({1}) | Fact::orderFree);
  ops.add("tf.SparseBincount", sparseBincount, kCounted, indexedBy({1}) | Fact::orderFree);
  ops.add("tf.Unique", unique<false, false>, kComparable, Fact::sizedByValues);
  ops.add("tf.UniqueV2", unique<true, false>, kComparable, Fact::sizedByValues);
  ops.add("tf.UniqueWithCounts", unique<false, true>, kComparable, Fact::sizedByValues);
  ops.add("tf.UniqueWithCountsV2", unique<true, true>, kComparable, Fact::sizedByValues);
}

}  // namespace assay
