#include "interpreter/math/rows.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/marks.h"

namespace assay::math {

Tensor row(const Tensor& x, int64_t index) {
  require(index >= 0 && index < x.dim(0), x, " has no row ", index);
  Tensor result = x.rank() == 1 ? Tensor(x.type()) : Tensor::uninitialized(x.type(), rowShapeOf(x));
  copyRun(x, index * result.size(), result, 0, result.size());
  copyMarks(x, result, index * result.size());
  return result;
}

Tensor fromRows(ElementType type, const Shape& rowShape, std::span<const Tensor> rows) {
  Tensor result(type, joinShapes({std::ssize(rows)}, rowShape));
  const int64_t length = elementCount(rowShape);
  for (int64_t index = 0; index < std::ssize(rows); ++index) {
    const Tensor& item = rows[index];
    if (!item) continue;
    if (item.type() != type || item.shape() != rowShape) {
      fail("item ", index, " is ", item, ", which cannot be stacked with ", tensorTypeText(rowShape, type.name()));
    }
    copyRun(item, 0, result, index * length, length);
  }
  joinMarks(rows, result, length);
  return result;
}

Tensors splitRows(const Tensor& x, std::span<const int64_t> lengths) {
  requireRankAtLeast(x, 1, "the tensor to split");
  Tensors parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    require(length >= 0 && length <= x.dim(0) - start, "cannot split ", x, " into the lengths ", lengths);
    parts.push_back(sliceAlong(x, 0, start, length));
    copyMarks(x, parts.back(), start * elementCount(rowShapeOf(x)));
    start += length;
  }
  require(start == x.dim(0), "cannot split ", x, " into the lengths ", lengths);
  return parts;
}

Shape rowShapeOf(const Tensor& x) {
  require(x.rank() > 0, x, " has no rows");
  return {x.shape().begin() + 1, x.shape().end()};
}

Shape joinShapes(Shape leading, std::span<const int64_t> trailing) {
  leading.insert(leading.end(), trailing.begin(), trailing.end());
  return leading;
}

PartialShape mergeShapes(const PartialShape& a, const PartialShape& b) {
  if (!a || !b) return a ? a : b;
  if (!compatible(a, b)) fail("the shapes ", shapeText(a), " and ", shapeText(b), " do not agree");
  Shape merged(a->size());
  std::ranges::transform(*a, *b, merged.begin(), [](int64_t x, int64_t y) { return x == kDynamic ? y : x; });
  return merged;
}

}  // namespace assay::math
