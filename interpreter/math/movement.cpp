#include "interpreter/math/movement.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"

namespace assay::math {
namespace {

void requireOnePerAxis(const Ints& values, const Tensor& x, const char* what) {
  require(std::ssize(values) == x.rank(), what, " ", values, " must have one entry for each axis of ", x);
}

Layout sliceLayout(const Tensor& x, const Ints& starts, const Shape& sizes, const Ints& steps) {
  requireOnePerAxis(starts, x, "starts");
  requireOnePerAxis(sizes, x, "sizes");
  if (!steps.empty()) requireOnePerAxis(steps, x, "steps");
  Layout layout{0, stridesOf(x.shape())};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const int64_t step = steps.empty() || sizes[axis] <= 1 ? 1 : steps[axis];
    const __int128 last = starts[axis] + static_cast<__int128>(sizes[axis] - 1) * step;
    const int64_t length = x.shape()[axis];
    require(sizes[axis] == 0 ||
                (sizes[axis] > 0 && starts[axis] >= 0 && starts[axis] < length && last >= 0 && last < length),
            "a slice of sizes ", sizes, " from ", starts, " leaves ", x);
    layout.offset += starts[axis] * layout.strides[axis];
    layout.strides[axis] *= step;
  }
  return layout;
}

// How many elements, `step` apart, a negative edge removes.
int64_t cutByEdge(int64_t edge, int64_t step, int64_t length) {
  return edge >= 0 ? 0 : std::min(-(edge + 1) / step, length - 1) + 1;
}

// A tensor of `shape` that holds `value` outside a box, whose own elements are left to the caller.
Tensor frame(const Tensor& value, const Shape& shape, const Ints& corner, const Shape& box) {
  Tensor result = Tensor::uninitialized(value.type(), shape);
  const Layout repeated{0, Ints(shape.size())};
  Layout place{0, stridesOf(shape)};
  Shape slab = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    slab[axis] = corner[axis];
    copyStrided(value, repeated, result, place, slab);
    place.offset += corner[axis] * place.strides[axis];
    slab[axis] = shape[axis] - corner[axis] - box[axis];
    copyStrided(value, repeated, result, {place.offset + box[axis] * place.strides[axis], place.strides}, slab);
    slab[axis] = box[axis];
  }
  return result;
}

}  // namespace

std::optional<Shape> broadcastShapeIfAny(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape shape = a.size() < b.size() ? b : a;
  for (size_t axis = shape.size() - shorter.size(); const int64_t dimension : shorter) {
    int64_t& merged = shape[axis++];
    if (merged == 1) merged = dimension;
    if (dimension != 1 && dimension != merged) return std::nullopt;
  }
  return shape;
}

Shape broadcastShape(const Shape& a, const Shape& b) {
  std::optional<Shape> shape = broadcastShapeIfAny(a, b);
  if (!shape) fail("shapes ", a, " and ", b, " do not broadcast together");
  return std::move(*shape);
}

Tensor broadcastTo(const Tensor& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(x.rank() <= std::ssize(shape), "cannot broadcast ", x, " to ", shape);
  Ints axes = sequence(x.rank());
  for (int64_t& axis : axes) axis += std::ssize(shape) - x.rank();
  return broadcastInAxes(x, shape, axes);
}

Tensor broadcastInAxes(const Tensor& x, const Shape& shape, const Ints& axes) {
  requireOnePerAxis(axes, x, "broadcast axes");
  requireDistinctAxes(axes, std::ssize(shape), "broadcast axes");
  const Ints strides = stridesOf(x.shape());
  Layout layout{0, Ints(shape.size())};
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (x.shape()[axis] == 1) continue;
    require(x.shape()[axis] == shape[axes[axis]], "cannot broadcast ", x, " to ", shape);
    layout.strides[axes[axis]] = strides[axis];
  }
  if (elementCount(shape) == x.size() && std::ranges::is_sorted(axes)) return x.reshaped(shape);
  return readStrided(x, layout, shape);
}

Tensor transpose(const Tensor& x, const Ints& permutation) {
  requirePermutation(permutation, x.rank());
  if (std::ranges::is_sorted(permutation)) return x;
  return readStrided(x, {0, pick(stridesOf(x.shape()), permutation)}, pick(x.shape(), permutation));
}

Tensor reverse(const Tensor& x, const Ints& axes) {
  requireDistinctAxes(axes, x.rank(), "reversed axes");
  Ints starts(x.rank());
  Ints steps(x.rank(), 1);
  for (const int64_t axis : axes) {
    starts[axis] = x.dim(axis) - 1;
    steps[axis] = -1;
  }
  return slice(x, starts, x.shape(), steps);
}

Tensor tile(const Tensor& x, const Ints& multiples) {
  requireOnePerAxis(multiples, x, "multiples");
  const Ints strides = stridesOf(x.shape());
  Shape interleaved;
  Shape shape;
  Layout layout;
  for (size_t axis = 0; axis < multiples.size(); ++axis) {
    require(multiples[axis] >= 0, "multiples ", multiples, " must not be negative");
    interleaved.insert(interleaved.end(), {multiples[axis], x.shape()[axis]});
    layout.strides.insert(layout.strides.end(), {0, strides[axis]});
    shape.push_back(checkedMultiply(multiples[axis], x.shape()[axis]));
  }
  return readStrided(x, layout, interleaved).reshaped(shape);
}

Tensor slice(const Tensor& x, const Ints& starts, const Shape& sizes, const Ints& steps) {
  return readStrided(x, sliceLayout(x, starts, sizes, steps), sizes);
}

Tensor sliceAlong(const Tensor& x, int64_t axis, int64_t start, int64_t size) {
  axis = wrapAxis(axis, x.rank());
  Ints starts(x.rank());
  Shape sizes = x.shape();
  starts[axis] = start;
  sizes[axis] = size;
  return slice(x, starts, sizes);
}

Tensor itemAlong(const Tensor& x, int64_t axis, int64_t index) {
  Shape shape = x.shape();
  shape.erase(shape.begin() + wrapAxis(axis, x.rank()));
  return takeAlong(x, axis, {&index, 1}).reshaped(std::move(shape));
}

Tensor takeAlong(const Tensor& x, int64_t axis, std::span<const int64_t> indices) {
  const auto [outer, length, inner] = AxisSplit(x.shape(), axis);
  for (const int64_t index : indices)
    require(index >= 0 && index < length, "index ", index, " is not in [0, ", length, ")");
  Shape shape = x.shape();
  shape[wrapAxis(axis, x.rank())] = std::ssize(indices);
  Tensor result = Tensor::uninitialized(x.type(), std::move(shape));
  for (int64_t row = 0, to = 0; to < result.size(); ++row) {
    for (const int64_t index : indices) {
      copyRun(x, (row * length + index) * inner, result, to, inner);
      to += inner;
    }
  }
  return result;
}

Tensor updateSlice(Tensor x, const Tensor& update, const Ints& starts, const Ints& steps) {
  copyStrided(update, {0, stridesOf(update.shape())}, x, sliceLayout(x, starts, update.shape(), steps), update.shape());
  return x;
}

Tensor concatenate(std::span<const Tensor> parts, int64_t axis) {
  verify(!parts.empty(), "there is nothing to concatenate");
  axis = wrapAxis(axis, parts[0].rank());
  Shape shape = parts[0].shape();
  int64_t total = 0;
  for (const Tensor& part : parts) {
    if (part.rank() == parts[0].rank()) shape[axis] = part.dim(axis);
    require(part.shape() == shape, "cannot concatenate ", parts[0], " and ", part, " along axis ", axis);
    total = checkedAdd(total, shape[axis]);
  }
  shape[axis] = total;
  Tensor result = Tensor::uninitialized(parts[0].type(), shape);
  const auto [outer, length, inner] = AxisSplit(shape, axis);
  for (int64_t offset = 0; const Tensor& part : parts) {
    const int64_t run = part.dim(axis) * inner;
    if (outer == 1) {
      copyRun(part, 0, result, offset, run);
    } else {
      copyStrided(part, {0, {run, 1}}, result, {offset, {length * inner, 1}}, {outer, run});
    }
    offset += run;
  }
  return result;
}

Tensor stack(std::span<const Tensor> items, int64_t axis) {
  verify(!items.empty(), "there is nothing to stack");
  axis = wrapAxis(axis, items[0].rank() + 1);
  Shape shape = items[0].shape();
  shape.insert(shape.begin() + axis, std::ssize(items));
  Tensor result = Tensor::uninitialized(items[0].type(), shape);
  const auto [outer, length, inner] = AxisSplit(shape, axis);
  for (int64_t i = 0; i < length; ++i) {
    requireSameShape(items[0], items[i]);
    verifySameType(items[0], items[i]);
    for (int64_t row = 0; row < outer && inner > 0; ++row) {
      copyRun(items[i], row * inner, result, (row * length + i) * inner, inner);
    }
  }
  return result;
}

Tensors unstack(const Tensor& x, int64_t axis) {
  Tensors items(x.dim(axis));
  for (int64_t i = 0; i < std::ssize(items); ++i) items[i] = itemAlong(x, axis, i);
  return items;
}

Tensor pad(const Tensor& x, const Tensor& value, const Ints& low, const Ints& high, const Ints& interior) {
  requireRank(value, 0, "the padding value");
  requireOnePerAxis(low, x, "low padding");
  requireOnePerAxis(high, x, "high padding");
  if (!interior.empty()) requireOnePerAxis(interior, x, "interior padding");
  Shape shape(x.rank());
  Shape kept(x.rank());
  Ints from(x.rank());
  Ints to(x.rank());
  Ints steps(x.rank());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t length = x.shape()[axis];
    const int64_t step = steps[axis] = checkedAdd(interior.empty() ? 0 : interior[axis], 1);
    require(step > 0, "interior padding ", interior, " must not be negative");
    const int64_t spread = length == 0 ? 0 : checkedAdd(checkedMultiply(length - 1, step), 1);
    shape[axis] = checkedAdd(checkedAdd(low[axis], high[axis]), spread);
    require(shape[axis] >= 0, "padding ", low, " and ", high, " removes more than ", x, " has");
    from[axis] = cutByEdge(low[axis], step, length);
    kept[axis] = std::max<int64_t>(length - from[axis] - cutByEdge(high[axis], step, length), 0);
    to[axis] = low[axis] + from[axis] * step;
  }
  const bool isBox = elementCount(kept) > 0 && std::ranges::all_of(steps, [](int64_t step) { return step == 1; });
  Tensor result = isBox ? frame(value, shape, to, kept) : broadcastTo(value, shape);
  copyStrided(x, sliceLayout(x, from, kept, {}), result, sliceLayout(result, to, kept, steps), kept);
  return result;
}

}  // namespace assay::math
