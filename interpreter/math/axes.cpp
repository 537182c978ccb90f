#include "interpreter/math/axes.h"

#include <algorithm>
#include <numeric>

namespace assay::math {

int64_t wrapAxis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return axis < 0 ? axis + rank : axis;
}

void requireDistinctAxes(std::span<const int64_t> axes, int64_t rank, std::string_view what) {
  std::vector<bool> seen(rank);
  for (const int64_t axis : axes) {
    require(axis >= 0 && axis < rank, what, " ", axes, ": axis ", axis, " is out of range for rank ", rank);
    require(!seen[axis], what, " ", axes, ": axis ", axis, " is repeated");
    seen[axis] = true;
  }
}

void requirePermutation(std::span<const int64_t> axes, int64_t rank) {
  require(std::ssize(axes) == rank, "permutation ", axes, " does not have the length ", rank);
  requireDistinctAxes(axes, rank, "permutation");
}

Ints otherAxes(std::span<const int64_t> axes, int64_t rank) {
  Ints others = sequence(rank);
  std::erase_if(others, [&](int64_t axis) { return std::ranges::find(axes, axis) != axes.end(); });
  return others;
}

Ints pick(std::span<const int64_t> values, std::span<const int64_t> axes) {
  Ints picked;
  picked.reserve(axes.size());
  for (const int64_t axis : axes) {
    require(axis >= 0 && axis < std::ssize(values), "axis ", axis, " is out of range for rank ", values.size());
    picked.push_back(values[axis]);
  }
  return picked;
}

Ints sequence(int64_t count) {
  Ints values(std::max<int64_t>(count, 0));
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void requireRank(const Tensor& tensor, int64_t rank, std::string_view what) {
  require(tensor.rank() == rank, what, " must have rank ", rank, ", got ", tensor);
}

void requireRankAtLeast(const Tensor& tensor, int64_t rank, std::string_view what) {
  require(tensor.rank() >= rank, what, " must have rank ", rank, " or more, got ", tensor);
}

void requireSameShape(const Tensor& a, const Tensor& b) {
  require(a.shape() == b.shape(), "shapes ", a.shape(), " and ", b.shape(), " must be equal");
}

void verifySameType(const Tensor& a, const Tensor& b) {
  if (a.type() != b.type()) invalid("element types ", a.type(), " and ", b.type(), " must be equal");
}

Ints stridesOf(std::span<const int64_t> shape) {
  Ints strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

int64_t positionOf(std::span<const int64_t> index, std::span<const int64_t> shape) {
  int64_t position = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) position = position * shape[axis] + index[axis];
  return position;
}

Ints indexAt(int64_t position, std::span<const int64_t> shape) {
  Ints index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

bool advance(std::span<int64_t> index, std::span<const int64_t> shape) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

AxisSplit::AxisSplit(std::span<const int64_t> shape, int64_t axis) {
  axis = wrapAxis(axis, std::ssize(shape));
  outer = elementCount(shape.first(axis));
  length = shape[axis];
  inner = elementCount(shape.subspan(axis + 1));
}

}  // namespace assay::math
