#include "interpreter/ops/tf/sparse/sparse_tensor.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::tf {

SparseTensor::SparseTensor(const Tensor& indexMatrix, Tensor entryValues, const Tensor& denseShape)
    : indices(integers(indexMatrix)), values(std::move(entryValues)), shape(integers(denseShape)) {
  math::requireRank(values, 1, "the values of a sparse tensor");
  math::requireRank(denseShape, 1, "the shape of a sparse tensor");
  require(indexMatrix.shape() == Shape{count(), rank()}, "a sparse tensor with ", count(), " values and the shape ",
          shape, " cannot have the indices ", indexMatrix);
  for (const int64_t dimension : shape) require(dimension >= 0, "the shape ", shape, " has a negative dimension");
}

Ints SparseTensor::coordinates(int64_t axis) const { return project({axis}).indices; }

void SparseTensor::requireInside() const {
  for (int64_t entry = 0; entry < count(); ++entry) {
    require(std::ranges::equal(index(entry), shape, [](int64_t at, int64_t size) { return at >= 0 && at < size; }),
            "index ", index(entry), " is outside the shape ", shape);
  }
}

void SparseTensor::requireCountable() const {
  int64_t elements = 1;
  for (const int64_t dimension : shape)
    require(!__builtin_mul_overflow(elements, dimension, &elements), "the shape ", shape, " has too many elements");
}

void SparseTensor::requireOrdered() const {
  for (int64_t entry = 1; entry < count(); ++entry) {
    require(std::ranges::lexicographical_compare(index(entry - 1), index(entry)),
            "indices must be in row-major order without repeats, but ", index(entry), " follows ", index(entry - 1));
  }
}

Ints SparseTensor::rowMajorOrder() const {
  Ints order = math::sequence(count());
  std::ranges::stable_sort(
      order, [&](int64_t a, int64_t b) { return std::ranges::lexicographical_compare(index(a), index(b)); });
  return order;
}

SparseTensor SparseTensor::take(const Ints& entries) const {
  SparseTensor taken(Ints(), math::takeAlong(values, 0, entries), shape);
  for (const int64_t entry : entries) std::ranges::copy(index(entry), std::back_inserter(taken.indices));
  return taken;
}

SparseTensor SparseTensor::project(const Ints& axes) const {
  SparseTensor projected(Ints(), values, math::pick(shape, axes));
  for (int64_t entry = 0; entry < count(); ++entry) {
    for (const int64_t axis : axes) projected.indices.push_back(index(entry)[axis]);
  }
  return projected;
}

Ints SparseTensor::runs() const {
  Ints numbers(count());
  for (int64_t entry = 1; entry < count(); ++entry) {
    numbers[entry] = numbers[entry - 1] + (std::ranges::equal(index(entry - 1), index(entry)) ? 0 : 1);
  }
  return numbers;
}

Tensor SparseTensor::indexMatrix() const { return fromVector(dtype::i64, {count(), rank()}, indices); }

Tensors SparseTensor::results() const { return {indexMatrix(), values, fromVector(dtype::i64, shape)}; }

}  // namespace assay::tf
