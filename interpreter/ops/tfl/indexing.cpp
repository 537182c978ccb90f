// Ops that read and write at given indices, or find them.
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/rearrange.h"
#include "interpreter/math/segment.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/tfl/operands.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

using math::Combine;

Kernel gather(OpView& op) {
  return [axis = op.attr<int64_t>("axis"), batchRank = op.attr("batch_dims", 0)](
             const Tensor& x, const Tensor& indices) { return math::gather(x, indices, axis, batchRank); };
}

Tensor gatherNd(const Tensor& x, const Tensor& indices) { return math::gatherNd(x, indices); }

// A quantized table gives floats if the result is declared so.
Kernel embeddingLookup(OpView& op) {
  const auto rows = [](const Tensor& indices, const Tensor& table) {
    math::requireRank(indices, 1, "the indices");
    math::requireRankAtLeast(table, 2, "the table");
    return math::gather(table, indices);
  };
  const ElementType stored = op.operandType(1).element;
  const ElementType result = op.resultType().element;
  if (!stored.is(kQuantized) || !result.is(kReal)) return onStorage(op, rows);
  const Quantization& quantization = stored.quantization();
  if (!stored.storageType().is(kSigned) || quantization.axis.value_or(0) != 0 ||
      std::ranges::count(quantization.zeroPoints, 0) != std::ssize(quantization.zeroPoints)) {
    unsupported("a table of type ", stored);
  }
  return [=, scales = fromVector(dtype::f32, quantization.scales)](const Tensor& indices, const Tensor& table) {
    static const auto kProduct = math::Elementwise::binary([]<Real T>(T x, T y) { return x * y; });
    const Tensor values = convert(rows(indices, table.retyped(stored.storageType())), dtype::f32);
    const Tensor factors = scales.size() == 1 ? scales : math::gather(scales, indices);
    return convert(kProduct(values, math::broadcastInAxes(factors, values.shape(), {0})), result);
  };
}

Tensor scatterNd(const Tensor& indices, const Tensor& updates, const Ints& shape) {
  // Booleans add up as counts.
  const Tensor terms = updates.type() == dtype::i1 ? convert(updates, dtype::i32) : updates;
  return convert(math::scatterNd({terms.type(), shape}, indices, terms, Combine::add), updates.type());
}

// Of repeated indices the last wins.
Tensor sparseToDense(const Tensor& indices, const Ints& shape, const Tensor& values, const Tensor& background) {
  require(indices.rank() <= 2 && background.size() == 1, "cannot place ", indices, " over ", background);
  const Tensor rows = indices.rank() == 2 ? indices : indices.reshaped({indices.size(), 1});
  require(rows.dim(1) == std::ssize(shape), indices, " does not index the shape ", shape);
  return math::scatterNd(math::broadcastTo(background.reshaped({}), shape), rows,
                         values.rank() == 0 ? math::broadcastTo(values, {rows.dim(0)}) : values, Combine::replace);
}

Kernel oneHot(OpView& op) {
  return [axis = op.attr<int64_t>("axis")](const Tensor& indices, const Tensor& depth, const Tensor& on,
                                           const Tensor& off) {
    return math::oneHot(indices, soleInteger(depth, "depth"), soleElement(on, "on value"),
                        soleElement(off, "off value"), axis);
  };
}

Tensor segmentSum(const Tensor& x, const Tensor& ids) {
  const int64_t count = math::sortedSegmentCount(ids);
  const math::EqualSlices used(ids, 0);
  require(std::ssize(used.firsts) == count, "the segment ids must start at 0 and skip none");
  return math::foldSortedSegments(x, ids, count, Combine::add);
}

template <Combine Fold>
Tensor unsortedSegments(const Tensor& x, const Tensor& ids, const Tensor& count) {
  return math::foldSegments(x, ids, soleInteger(count, "number of segments"), Fold);
}

Kernel unique(OpView& op) {
  op.ignore({"idx_out_type"});
  return [indexType = op.resultType(1).element](const Tensor& x) {
    math::requireRank(x, 1, "the operand");
    const math::EqualSlices classes(x, 0);
    return Tensors{math::takeAlong(x, 0, classes.firsts), fromVector(indexType, classes.classOf)};
  };
}

Tensor where(const Tensor& condition) { return math::nonzeroIndices(condition); }

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflIndexing(Registry& ops) {
  using namespace tfl;
  constexpr OpTraits kNumbers{.types = kInteger | kReal};
  const OpFacts segments = accumulates({0}) | indexedBy({1});
  ops.add("tfl.embedding_lookup", embeddingLookup, moves({1}) | indexedBy({0}));
  addOnStorage(ops, "tfl.gather", gather, moves({0}) | indexedBy({1}));
  addOnStorage(ops, "tfl.gather_nd", gatherNd, moves({0}) | indexedBy({1}));
  addOnStorage(ops, "tfl.one_hot", oneHot, moves({2, 3}) | indexedBy({0}));
  addOnStorage(ops, "tfl.scatter_nd", scatterNd, accumulates({1}) | indexedBy({0}) | Fact::orderFree);
  ops.add("tfl.segment_sum", segmentSum, kNumbers, segments | Fact::orderFree | Fact::sizedByValues);
  addOnStorage(ops, "tfl.sparse_to_dense", sparseToDense, moves({2, 3}) | indexedBy({0}));
  addOnStorage(ops, "tfl.unique", unique, Fact::sizedByValues);
  ops.add("tfl.unsorted_segment_max", unsortedSegments<Combine::max>, kNumbers, segments | Fact::ordering);
  ops.add("tfl.unsorted_segment_min", unsortedSegments<Combine::min>, kNumbers, segments | Fact::ordering);
  ops.add("tfl.unsorted_segment_prod", unsortedSegments<Combine::multiply>, kNumbers, segments | Fact::orderFree);
  ops.add("tfl.unsorted_segment_sum", unsortedSegments<Combine::add>, kNumbers, segments | Fact::orderFree);
  addOnStorage(ops, "tfl.where", where, Fact::sizedByValues);
}

}  // namespace assay
