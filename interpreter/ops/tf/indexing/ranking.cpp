// Ops that rank elements or search among ranked ones.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/reduce.h"
#include "interpreter/math/sort.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/ops/tf/unspecified.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// The engine sorts with `>`, under which NaN has no place. Marks what the results have for each row that holds one.
Tensors markingNaNRows(const Tensor& rows, Tensors results) {
  if (!tf::hasNaN(rows)) return results;
  const Tensor flags = math::reduce(tf::nanFlags(rows), {rows.rank() - 1}, math::Fold::max);
  for (Tensor& result : results) {
    markWhere(result, Mark::free,
              [&](int64_t at) { return flags.elements<float>()[at / (result.size() / flags.size())] > 0; });
  }
  return results;
}

// Unsorted results come in the order of the engine's heap.
Tensors greatest(const Tensor& x, int64_t k, bool sorted, ElementType indexType) {
  require(static_cast<uint64_t>(x.dim(-1)) <= indexType.highestInteger(), "the rows of ", x,
          " are too long for indices of type ", indexType);
  const Tensor indices = math::topK(tf::flushDenormals(x), k).indices;
  Tensors results = markingNaNRows(x, {math::takeInnermost(x, indices), convert(indices, indexType)});
  if (!sorted && k > 1) addMark(results, Mark::free);
  return results;
}

Kernel topK(OpView& op) {
  return [k = op.attr<int64_t>("k"), sorted = op.attr("sorted", true),
          type = op.resultType(1).element](const Tensor& x) { return greatest(x, k, sorted, type); };
}

Kernel topKV2(OpView& op) {
  return [sorted = op.attr("sorted", true), type = op.resultType(1).element](const Tensor& x, int64_t k) {
    return greatest(x, k, sorted, type);
  };
}

// On a CPU the result is exact. Without aggregation its length is the engine's choice, so the declared one is taken.
Kernel approxTopK(OpView& op) {
  op.ignore({"recall_target", "reduction_input_size_override"});
  return [k = op.attr<int64_t>("k"), dimension = op.attr("reduction_dimension", -1),
          descending = op.attr("is_max_k", true), aggregate = op.attr("aggregate_to_topk", true),
          declared = op.resultType(0).shape](const Tensor& x) {
    const int64_t axis = math::wrapAxis(dimension, x.rank());
    int64_t count = k;
    if (!aggregate) {
      const bool known = declared && std::ssize(*declared) == x.rank() && (*declared)[axis] != kDynamic;
      count = known ? std::max(k, (*declared)[axis]) : x.dim(axis);
    }
    Ints swap = math::sequence(x.rank());
    std::swap(swap[axis], swap.back());
    const Tensor rows = math::transpose(x, swap);
    const Tensor indices = math::sortedIndices(rows, count, {.descending = descending});
    Tensors results{math::transpose(math::takeInnermost(rows, indices), swap),
                    convert(math::transpose(indices, swap), dtype::i32)};
    if (!aggregate || tf::hasNaN(x)) addMark(results, Mark::free);
    return results;
  };
}

Kernel nthElement(OpView& op) {
  return [descending = op.attr("reverse", false)](const Tensor& x, int64_t n) {
    require(n >= 0 && n < x.dim(-1), "n = ", n, " is not in [0, ", x.dim(-1), ")");
    const Tensor indices = math::sortedIndices(x, n + 1, {.descending = descending});
    return markingNaNRows(x, {math::takeInnermost(x, math::itemAlong(indices, x.rank() - 1, n))});
  };
}

// Ties count in the target's favour. A target out of range, or a row that is not all finite, gives false.
Tensor inTopKV2(const Tensor& predictions, const Tensor& targets, int64_t k) {
  math::requireRank(predictions, 2, "the predictions");
  math::requireRank(targets, 1, "the targets");
  require(targets.size() == predictions.dim(0), "expected one of ", targets, " for each row of ", predictions);
  const int64_t classes = predictions.dim(1);
  const std::vector<double> scores = toVector<double>(tf::flushDenormals(predictions));
  const Ints wanted = integers(targets);
  Tensor result(dtype::i1, targets.shape());
  const std::span<bool> out = result.mutableElements<bool>();
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto row = std::span(scores).subspan(i * classes, classes);
    out[i] = wanted[i] >= 0 && wanted[i] < classes &&
             std::ranges::all_of(
                 row, [](double score) { return std::isfinite(score); }) &&
             std::ranges::count_if(row, [&](double score) { return score > row[wanted[i]]; }) < k;
  }
  return result;
}

Kernel inTopK(OpView& op) {
  return [k = op.attr<int64_t>("k")](const Tensor& predictions, const Tensor& targets) {
    return inTopKV2(predictions, targets, k);
  };
}

// Bisects whether or not the row is sorted, as the engine does.
template <class T>
int64_t insertionPoint(std::span<const T> row, T value, bool upper) {
  size_t first = 0;
  for (size_t length = row.size(); length > 0;) {
    const size_t half = length / 2;
    const bool after = upper ? !(value < row[first + half]) : row[first + half] < value;
    if (after) first += half + 1;
    length = after ? length - half - 1 : half;
  }
  return static_cast<int64_t>(first);
}

template <bool Upper>
Kernel bound(OpView& op) {
  return [type = op.resultType().element](const Tensor& sorted, const Tensor& values) {
    math::verifySameType(sorted, values);
    math::requireRank(sorted, 2, "the sorted operand");
    math::requireRank(values, 2, "the values");
    require(sorted.dim(0) == values.dim(0), sorted, " and ", values, " must have as many rows");
    Ints points(values.size());
    withComputeType<kInteger | kReal>(sorted.type(), [&]<class T>() {
      const std::vector<T> rows = toVector<T>(tf::flushDenormals(sorted));
      const std::vector<T> sought = toVector<T>(tf::flushDenormals(values));
      for (size_t i = 0; i < points.size(); ++i) {
        points[i] =
            insertionPoint(std::span(rows).subspan(i / values.dim(1) * sorted.dim(1), sorted.dim(1)), sought[i], Upper);
      }
    });
    return fromVector(type, values.shape(), points);
  };
}

}  // namespace

void addTfRanking(Registry& ops) {
  const Registry::Shared all(ops, Fact::ordering);
  constexpr OpTraits kOrdered{.types = kInteger | kReal};
  ops.add("tf.ApproxTopK", approxTopK, kOrdered);
  ops.add("tf.InTopK", inTopK, {.types = kReal}, indexedBy({1}));
  ops.add("tf.InTopKV2", inTopKV2, {.types = kReal}, indexedBy({1}));
  ops.add("tf.LowerBound", bound<false>, kOrdered, alongLast(1, {0, 1}));
  ops.add("tf.NthElement", nthElement, kOrdered, alongLast(1));
  ops.add("tf.TopK", topK, kOrdered, alongLast(1));
  ops.add("tf.TopKV2", topKV2, kOrdered, alongLast(1));
  ops.add("tf.UpperBound", bound<true>, kOrdered, alongLast(1, {0, 1}));
}

}  // namespace assay
