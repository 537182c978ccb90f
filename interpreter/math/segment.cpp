#include "interpreter/math/segment.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

Tensor identityOf(Combine combine, ElementType type) {
  if (combine == Combine::multiply) return fromScalar(type, 1);
  if (combine != Combine::min && combine != Combine::max) return Tensor(type);
  verify(!type.is(kComplex), "elements of type ", type, " have no order");
  if (type.is(kReal)) return fromScalar(type, combine == Combine::min ? type.largestFinite() : -type.largestFinite());
  return combine == Combine::min ? fromScalar(type, type.highestInteger()) : fromScalar(type, type.lowestInteger());
}

// The shape of `x` with `count` in place of the dimensions that `ids` has.
Shape segmentedShape(const Tensor& x, const Tensor& ids, int64_t count) {
  require(ids.rank() <= x.rank() && std::ranges::equal(ids.shape(), std::span(x.shape()).first(ids.rank())),
          "the segment ids ", ids, " must have the leading dimensions of ", x);
  require(count >= 0, "the number of segments is negative: ", count);
  Shape shape{count};
  shape.insert(shape.end(), x.shape().begin() + ids.rank(), x.shape().end());
  return shape;
}

}  // namespace

Tensor foldSegments(const Tensor& x, const Tensor& ids, int64_t count, Combine combine) {
  const Shape shape = segmentedShape(x, ids, count);
  return scatterRows(broadcastTo(identityOf(combine, x.type()), shape), integers(ids), x,
                     elementCount(std::span(shape).subspan(1)), combine);
}

int64_t sortedSegmentCount(const Tensor& ids) {
  requireRank(ids, 1, "the segment ids");
  const Ints values = integers(ids);
  if (values.empty()) return 0;
  const auto drop = std::ranges::is_sorted_until(values);
  if (drop != values.end()) fail("the segment ids are not sorted: ", *drop, " follows ", drop[-1]);
  require(values.front() >= 0, "segment id ", values.front(), " is negative");
  return checkedAdd(values.back(), 1);
}

Tensor foldSortedSegments(const Tensor& x, const Tensor& ids, int64_t count, Combine combine) {
  const int64_t implied = sortedSegmentCount(ids);
  const Shape shape = segmentedShape(x, ids, count);
  require(implied <= count, "segment id ", implied - 1, " is not in [0, ", count, ")");
  const int64_t length = elementCount(std::span(shape).subspan(1));
  Tensor result = broadcastTo(fromScalar(x.type(), combine == Combine::multiply ? 1 : 0), shape);

  // Each segment starts from its first row.
  Ints others = integers(ids);
  Ints firsts(others.size(), -1);
  int64_t current = -1;
  for (size_t i = 0; i < others.size(); ++i) {
    if (others[i] == current) continue;
    current = others[i];
    std::swap(firsts[i], others[i]);
  }
  result = scatterRows(std::move(result), firsts, x, length, Combine::replace);
  return scatterRows(std::move(result), others, x, length, combine);
}

}  // namespace assay::math
