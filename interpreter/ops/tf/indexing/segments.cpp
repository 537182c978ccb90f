// Reductions over the rows that share a segment id.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/segment.h"
#include "interpreter/ops/tf/unspecified.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using math::Combine;

// What a segment's sum is divided by, given its number of rows.
enum class Divisor : uint8_t { one, count, rootOfCount };

// Whether a NaN wins an extremum depends on where it stands and on how the engine's loop is vectorised.
template <class Fold>
Tensor markingNaNs(const Tensor& x, Combine combine, const Fold& fold) {
  Tensor result = fold(x, combine);
  if ((combine != Combine::min && combine != Combine::max) || !tf::hasNaN(x)) return result;
  const Tensor counts = fold(tf::nanFlags(x), Combine::add);
  markWhere(result, Mark::free, [&](int64_t at) { return counts.elements<float>()[at] > 0; });
  return result;
}

// Divides each row of `x` by the divisor of the segment with its number.
Tensor divideSegments(Tensor x, const Tensor& ids, Divisor divisor) {
  if (divisor == Divisor::one || x.size() == 0) return x;
  const int64_t count = x.dim(0);
  std::vector<double> sizes = toVector<double>(
      math::foldSegments(math::broadcastTo(Tensor::scalar(1.0), ids.shape()), ids, count, Combine::add));
  for (double& size : sizes) size = std::max(divisor == Divisor::count ? size : std::sqrt(size), 1.0);
  const ElementType type = x.type();
  const ElementType compute = computeType(type);
  const Tensor divisors = math::broadcastInAxes(fromVector(compute, sizes), x.shape(), {0});
  return convert(
      math::scatterRows(convert(x, compute), math::sequence(count), divisors, x.size() / count, Combine::divide), type);
}

template <Combine How>
Tensor sorted(const Tensor& x, const Tensor& ids) {
  return markingNaNs(x, How, [&](const Tensor& rows, Combine how) {
    return math::foldSortedSegments(rows, ids, math::sortedSegmentCount(ids), how);
  });
}

Tensor sortedMean(const Tensor& x, const Tensor& ids) {
  return divideSegments(sorted<Combine::add>(x, ids), ids, Divisor::count);
}

template <Combine How>
Tensor unsorted(const Tensor& x, const Tensor& ids, int64_t count) {
  return markingNaNs(x, How,
                     [&](const Tensor& rows, Combine how) { return math::foldSegments(rows, ids, count, how); });
}

// TensorFlow folds rows of one element with std::min or std::max, which give the new element where either is NaN.
template <Combine How>
Tensor unsortedInOrder(const Tensor& x, const Tensor& ids, int64_t count) {
  Tensor result = unsorted<How>(x, ids, count);
  if (!isOpen(result) || x.size() != ids.size()) return result;
  const std::vector<double> elements = toVector<double>(x);
  std::vector<double> folded(result.size(), How == Combine::min ? x.type().largestFinite() : -x.type().largestFinite());
  for (size_t i = 0; const int64_t id : integers(ids)) {
    const double element = elements[i++];
    if (id >= 0) folded[id] = How == Combine::min ? std::min(element, folded[id]) : std::max(element, folded[id]);
  }
  return fromVector(x.type(), result.shape(), folded);
}

// Only XLA runs these. It does not look at the order of the ids, and drops those out of range.
template <Combine How>
Tensor compiled(const Tensor& x, const Tensor& ids, int64_t count) {
  Ints kept = integers(ids);
  std::ranges::replace_if(kept, [&](int64_t id) { return id >= count; }, -1);
  return unsorted<How>(x, fromVector(dtype::i64, ids.shape(), kept), count);
}

// Of the rows that `indices` picks. Small floats accumulate in f32.
template <Divisor By, bool TakesCount>
Kernel sparse(OpView& op) {
  op.ignore({"sparse_gradient"});
  verify(op.operandCount() == (TakesCount ? 4 : 3), "has the wrong number of operands");
  return [](const Tensor& x, const Tensor& indices, const Tensor& ids, const Tensor* count) {
    math::requireRank(indices, 1, "the indices");
    for (const int64_t index : integers(indices)) require(index >= 0 && index < x.dim(0), x, " has no row ", index);
    const Tensor rows = convert(math::gather(x, indices), x.type().is(kReal) ? computeType(x.type()) : x.type());
    const int64_t segments = count == nullptr ? math::sortedSegmentCount(ids) : scalarInteger(*count);
    return convert(divideSegments(math::foldSortedSegments(rows, ids, segments, Combine::add), ids, By), x.type());
  };
}

template <Divisor By>
Tensor sparseGradient(const Tensor& gradient, const Tensor& indices, const Tensor& ids, int64_t rowCount) {
  math::requireRank(indices, 1, "the indices");
  math::requireSameShape(indices, ids);
  math::requireRankAtLeast(gradient, 1, "the gradient");
  const Tensor scaled = divideSegments(convert(gradient, computeType(gradient.type())), ids, By);
  Shape shape = gradient.shape();
  shape[0] = rowCount;
  return convert(math::scatter({scaled.type(), shape}, indices, math::gather(scaled, ids), Combine::add),
                 gradient.type());
}

// Gives only the rows that an index names, and their numbers.
template <Divisor By>
Tensors sparseGradientV2(const Tensor& gradient, const Tensor& indices, const Tensor& ids, int64_t rowCount) {
  Ints places = integers(indices);
  Ints rows = places;
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  for (int64_t& place : places) {
    require(place >= 0 && place < rowCount, "index ", place, " is not in [0, ", rowCount, ")");
    place = std::ranges::lower_bound(rows, place) - rows.begin();
  }
  return {sparseGradient<By>(gradient, fromVector(dtype::i64, indices.shape(), places), ids, std::ssize(rows)),
          fromVector(indices.type(), rows)};
}

template <Combine How>
void addFolds(Registry& ops, const std::string& fold, TypeSet types, const OpFacts& facts) {
  const Registry::Shared all(ops, accumulates({0}) | indexedBy({1}) | facts);
  ops.add("tf.Segment" + fold, sorted<How>, {.types = types}, Fact::sizedByValues);
  ops.add("tf.Segment" + fold + "V2", compiled<How>, {.types = types});
  ops.add("tf.UnsortedSegment" + fold, unsortedInOrder<How>, {.types = types});
}

template <Divisor By>
void addSparseFolds(Registry& ops, const std::string& fold, TypeSet types, Accuracy accuracy) {
  const Registry::Shared all(ops, indexedBy({1, 2}) | Fact::orderFree | Fact::sizedByValues | accuracy);
  ops.add("tf.SparseSegment" + fold, sparse<By, false>, {.types = types}, accumulates({0}));
  ops.add("tf.SparseSegment" + fold + "Grad", sparseGradient<By>, {.types = kReal});
  ops.add("tf.SparseSegment" + fold + "GradV2", sparseGradientV2<By>, {.types = kReal});
  ops.add("tf.SparseSegment" + fold + "WithNumSegments", sparse<By, true>, {.types = types}, accumulates({0}));
}

}  // namespace

void addTfSegments(Registry& ops) {
  addFolds<Combine::max>(ops, "Max", kInteger | kReal, Fact::ordering);
  addFolds<Combine::min>(ops, "Min", kInteger | kReal, Fact::ordering);
  addFolds<Combine::multiply>(ops, "Prod", kNumeric, Fact::orderFree | Accuracy::narrowSum);
  addFolds<Combine::add>(ops, "Sum", kNumeric, Fact::orderFree | Accuracy::narrowSum);
  ops.add("tf.SegmentMean", sortedMean, {.types = kNumeric},
          indexedBy({1}) | Fact::orderFree | Fact::sizedByValues | Accuracy::element);
  addSparseFolds<Divisor::count>(ops, "Mean", kReal, Accuracy::element);
  addSparseFolds<Divisor::rootOfCount>(ops, "SqrtN", kReal, Accuracy::element);
  addSparseFolds<Divisor::one>(ops, "Sum", kInteger | kReal, Accuracy::narrowSum);
}

}  // namespace assay
