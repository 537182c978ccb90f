#include "interpreter/math/strided_slice.h"

#include <algorithm>
#include <bit>

#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"

namespace assay::math {
namespace {

bool hasBit(int64_t mask, size_t bit) { return bit < 64 && (static_cast<uint64_t>(mask) >> bit & 1) != 0; }

// A bound counted from the front, and no further out than the first or one past the last position of the walk.
int64_t clampedBound(int64_t bound, int64_t length, int64_t step) {
  const int64_t shift = step > 0 ? 0 : -1;
  return std::clamp(bound < 0 ? bound + length : bound, shift, length + shift);
}

}  // namespace

StridedSlice::StridedSlice(const Shape& whole, const Ints& begin, const Ints& end, const Ints& strides,
                           const SliceMasks& masks)
    : starts(whole.size()), sizes(whole), steps(whole.size(), 1) {
  require(begin.size() == strides.size() && end.size() == strides.size(), "begin ", begin, ", end ", end,
          " and strides ", strides, " must have one length");
  require(std::popcount(static_cast<uint64_t>(masks.ellipsis)) <= 1, "a slice may have only one ellipsis");
  size_t indexed = 0;
  for (size_t i = 0; i < strides.size(); ++i) indexed += hasBit(masks.ellipsis | masks.newAxis, i) ? 0 : 1;
  require(indexed <= whole.size(), "the slice indexes ", counted(indexed, "dimension"), " of the shape ", whole);

  size_t axis = 0;
  for (size_t i = 0; i < strides.size(); ++i) {
    if (hasBit(masks.ellipsis, i)) {
      for (size_t skipped = indexed; skipped < whole.size(); ++skipped) shape.push_back(whole[axis++]);
      continue;
    }
    if (hasBit(masks.newAxis, i)) {
      shape.push_back(1);
      continue;
    }
    const int64_t length = whole[axis];
    const int64_t step = strides[i];
    require(step != 0, "strides ", strides, " must not be zero");
    if (hasBit(masks.shrinkAxis, i)) {
      require(step > 0, "a single index needs a positive stride, got ", step);
      require(begin[i] >= -length && begin[i] < length, "index ", begin[i], " is out of range for axis ", axis,
              " of the shape ", whole);
      starts[axis] = begin[i] < 0 ? begin[i] + length : begin[i];
      sizes[axis] = 1;
    } else {
      const int64_t openBegin = step > 0 ? 0 : length - 1;
      const int64_t openEnd = step > 0 ? length : -1;
      starts[axis] = hasBit(masks.begin, i) ? openBegin : clampedBound(begin[i], length, step);
      const int64_t stop = hasBit(masks.end, i) ? openEnd : clampedBound(end[i], length, step);
      sizes[axis] = std::max<int64_t>(ceilingQuotient(stop - starts[axis], step), 0);
      steps[axis] = step;
      shape.push_back(sizes[axis]);
    }
    ++axis;
  }
  while (axis < whole.size()) shape.push_back(whole[axis++]);
}

Tensor StridedSlice::read(const Tensor& x) const {
  const bool everything = sizes == x.shape() && std::ranges::all_of(steps, [](int64_t step) { return step > 0; });
  return (everything ? x : slice(x, starts, sizes, steps)).reshaped(shape);
}

Tensor StridedSlice::write(Tensor x, const Tensor& update) const {
  require(update.shape() == shape, update, " does not have the shape of the slice, ", shape);
  return updateSlice(std::move(x), update.reshaped(sizes), starts, steps);
}

}  // namespace assay::math
