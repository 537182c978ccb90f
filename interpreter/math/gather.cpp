#include "interpreter/math/gather.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/lists.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

Ints indicesBelow(const Tensor& indices, int64_t length) {
  Ints values = integers(indices);
  for (const int64_t index : values)
    require(index >= 0 && index < length, "index ", index, " is not in [0, ", length, ")");
  return values;
}

// The number of leading axes of `x` that each innermost vector of `indices` indexes.
int64_t indexLength(const Tensor& indices, const Tensor& x) {
  requireRankAtLeast(indices, 1, "the indices");
  require(indices.dim(-1) <= x.rank(), "indices of length ", indices.dim(-1), " are too long for ", x);
  return indices.dim(-1);
}

// The row-major position in `shape` of each of `count` consecutive indices, or -1 for one that is skipped.
Ints rowsNamedBy(const Tensor& indices, int64_t count, std::span<const int64_t> shape, BadIndex policy) {
  const Ints values = integers(indices);
  Ints rows(count);
  for (int64_t i = 0; i < count; ++i) {
    const auto index = std::span(values).subspan(i * shape.size(), shape.size());
    const bool inside = std::ranges::equal(index, shape, [](int64_t at, int64_t size) { return at >= 0 && at < size; });
    require(inside || policy == BadIndex::skip, "index ", index, " is outside the shape ", shape);
    rows[i] = inside ? positionOf(index, shape) : -1;
  }
  return rows;
}

template <class T>
T quotient(T x, T y) {
  if constexpr (Integer<T>) require(y != 0, "integer division by zero");
  if constexpr (std::same_as<T, int64_t>) {
    if (y == -1) return -x;
  }
  return x / y;
}

template <class T>
void combineRun(Combine combine, T* values, const T* updates, int64_t length) {
  const auto apply = [&](auto function) { std::transform(values, values + length, updates, values, function); };
  if (combine == Combine::add) return apply(std::plus<T>());
  if constexpr (Numeric<T>) {
    if (combine == Combine::subtract) return apply(std::minus<T>());
    if (combine == Combine::multiply) return apply(std::multiplies<T>());
    if (combine == Combine::divide) return apply(quotient<T>);
  }
  if constexpr (Ordered<T>) {
    if (combine == Combine::min) return apply([](T x, T y) { return std::min(x, y); });
    if (combine == Combine::max) return apply([](T x, T y) { return std::max(x, y); });
  }
  invalid("cannot combine elements of type ", elementTypeOf<T>(), " in this way");
}

template <class T>
void combineRows(Tensor& x, std::span<const int64_t> rows, const Tensor& updates, int64_t length, Combine combine) {
  constexpr ElementType kCompute = elementTypeOf<T>();
  const Tensor widened = convert(updates, kCompute);
  const T* update = widened.elements<T>().data();
  auto* const target = static_cast<std::byte*>(x.mutableData());
  std::vector<T> buffer(x.type() == kCompute ? 0 : length);
  for (size_t i = 0; i < rows.size(); ++i, update += length) {
    if (rows[i] < 0) continue;
    void* const row = target + rows[i] * length * x.type().bytes();
    if (x.type() == kCompute) {
      combineRun(combine, static_cast<T*>(row), update, length);
    } else {
      convertElements(x.type(), row, kCompute, buffer.data(), length);
      combineRun(combine, buffer.data(), update, length);
      convertElements(kCompute, buffer.data(), x.type(), row, length);
    }
  }
}

}  // namespace

Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis, int64_t batchRank) {
  axis = wrapAxis(axis, x.rank());
  require(batchRank >= -indices.rank() && batchRank <= indices.rank(), "the indices ", indices, " cannot have ",
          batchRank, " batch dimensions");
  if (batchRank < 0) batchRank += indices.rank();
  require(batchRank <= axis, "axis ", axis, " is one of the ", batchRank, " batch dimensions");
  const std::span<const int64_t> shape = x.shape();
  const std::span<const int64_t> indexShape = indices.shape();
  require(std::ranges::equal(shape.first(batchRank), indexShape.first(batchRank)), "the batch dimensions of ", x,
          " and ", indices, " differ");

  Shape resultShape = joined(shape.first(axis), indexShape.subspan(batchRank), shape.subspan(axis + 1));
  if (elementCount(resultShape) == 0) return {x.type(), std::move(resultShape)};
  const AxisSplit split(shape, axis);
  const Ints picks = indicesBelow(indices, split.length);
  Tensor result = Tensor::uninitialized(x.type(), std::move(resultShape));
  const int64_t batches = elementCount(shape.first(batchRank));
  const int64_t perBatch = indices.size() / batches;
  int64_t written = 0;
  for (int64_t outer = 0; outer < split.outer; ++outer) {
    const int64_t batch = outer / (split.outer / batches);
    for (const int64_t index : std::span(picks).subspan(batch * perBatch, perBatch)) {
      copyRun(x, (outer * split.length + index) * split.inner, result, written, split.inner);
      written += split.inner;
    }
  }
  return result;
}

Tensor gatherNd(const Tensor& x, const Tensor& indices, BadIndex policy) {
  const int64_t depth = indexLength(indices, x);
  const std::span<const int64_t> shape = x.shape();
  const auto batch = std::span(indices.shape()).first(indices.rank() - 1);
  Tensor result(x.type(), joined(batch, shape.subspan(depth)));
  const int64_t count = elementCount(batch);
  if (count == 0) return result;
  require(x.size() > 0, "cannot gather from the empty ", x);
  const int64_t length = result.size() / count;
  const Ints rows = rowsNamedBy(indices, count, shape.first(depth), policy);
  for (int64_t i = 0; i < count; ++i) {
    if (rows[i] >= 0) copyRun(x, rows[i] * length, result, i * length, length);
  }
  return result;
}

Tensor scatterRows(Tensor x, std::span<const int64_t> rows, const Tensor& updates, int64_t length, Combine combine) {
  verifySameType(x, updates);
  require(updates.size() == checkedMultiply(std::ssize(rows), length), updates, " is not ", rows.size(), " rows of ",
          length);
  if (updates.size() == 0) return x;
  const int64_t rowCount = x.size() / length;
  for (const int64_t row : rows) require(row < rowCount, "index ", row, " is not in [0, ", rowCount, ")");
  if (combine == Combine::replace) {
    for (int64_t i = 0; i < std::ssize(rows); ++i) {
      if (rows[i] >= 0) copyRun(updates, i * length, x, rows[i] * length, length);
    }
  } else if (x.type() == dtype::string) {
    combineRows<std::string>(x, rows, updates, length, combine);
  } else {
    withComputeType<kBoolean | kNumeric | kQuantized | kQint>(
        x.type(), [&]<class T>() { combineRows<T>(x, rows, updates, length, combine); });
  }
  return x;
}

Tensor scatter(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine) {
  requireRankAtLeast(x, 1, "the tensor to update");
  const auto rowShape = std::span(x.shape()).subspan(1);
  const Shape wanted = joined(indices.shape(), rowShape);
  require(updates.rank() == 0 || updates.shape() == wanted, "the updates must be a scalar or have the shape ", wanted,
          ", got ", updates);
  const Ints rows = indicesBelow(indices, x.dim(0));
  const int64_t length = elementCount(rowShape);
  return scatterRows(std::move(x), rows, broadcastTo(updates, wanted), length, combine);
}

Tensor scatterNd(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine, BadIndex policy) {
  const int64_t depth = indexLength(indices, x);
  const std::span<const int64_t> shape = x.shape();
  const auto batch = std::span(indices.shape()).first(indices.rank() - 1);
  const Shape wanted = joined(batch, shape.subspan(depth));
  require(updates.shape() == wanted, "the updates must have the shape ", wanted, ", got ", updates);
  if (updates.size() == 0) return x;
  const int64_t count = elementCount(batch);
  const Ints rows = rowsNamedBy(indices, count, shape.first(depth), policy);
  return scatterRows(std::move(x), rows, updates, updates.size() / count, combine);
}

Tensor nonzeroIndices(const Tensor& x) {
  const Tensor mask = convert(x, dtype::i1);
  const std::span<const bool> chosen = mask.elements<bool>();
  Tensor result = Tensor::uninitialized(dtype::i64, {std::ranges::count(chosen, true), x.rank()});
  auto out = result.mutableElements<int64_t>().begin();
  Ints index(x.rank());
  for (const bool isChosen : chosen) {
    if (isChosen) out = std::ranges::copy(index, out).out;
    math::advance(index, x.shape());
  }
  return result;
}

}  // namespace assay::math
