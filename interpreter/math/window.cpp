#include "interpreter/math/window.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/scalar.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

int64_t dilatedLength(int64_t length, int64_t dilation) {
  return length == 0 ? 0 : checkedAdd(checkedMultiply(length - 1, dilation), 1);
}

// Replaces each position by those of the elements along one more axis that the window at `output` covers.
void extendPositions(const Ints& from, const WindowAxis& axis, int64_t length, int64_t output, Ints& to) {
  const int64_t origin = output * axis.stride - axis.low;
  const int64_t last = std::min(origin + axis.span(), dilatedLength(length, axis.inputDilation)) - 1;
  const int64_t first = origin >= 0 ? origin : axis.dilation - 1 - (-origin - 1) % axis.dilation;
  to.clear();
  for (const int64_t outer : from) {
    for (int64_t at = first; at >= 0 && at <= last; at += axis.dilation) {
      if (axis.inputDilation == 1) {
        to.push_back(outer * length + at);
      } else if (at % axis.inputDilation == 0) {
        to.push_back(outer * length + at / axis.inputDilation);
      }
    }
  }
}

template <class T>
T neutralElement(Pooling pooling, ElementType type) {
  if (pooling == Pooling::sum || pooling == Pooling::average) return T{};
  if constexpr (Integer<T>) {
    if (type.is(kBoolean)) return pooling == Pooling::min ? 1 : 0;
    return pooling == Pooling::max ? static_cast<T>(type.lowestInteger()) : static_cast<T>(type.highestInteger());
  } else {
    return T(pooling == Pooling::max ? -INFINITY : INFINITY);
  }
}

// The axes at the end that the window does not move over are folded side by side.
template <class T, class Fold>
Tensor foldWindows(const Tensor& x, Window window, T initial, bool averaged, Fold fold) {
  const Tensor input = convert(x, elementTypeOf<T>());
  Tensor result = Tensor::uninitialized(input.type(), windowedShape(x.shape(), window));
  if (result.size() == 0) return result;
  Shape shape = x.shape();
  int64_t width = 1;
  for (; !window.empty() && window.back() == WindowAxis{}; window.pop_back(), shape.pop_back()) width *= shape.back();
  const T* in = input.elements<T>().data();
  T* out = result.mutableElements<T>().data();
  forEachWindow(shape, window, [&](int64_t output, std::span<const int64_t> inputs) {
    const int64_t count = width;
    T* __restrict values = out + output * count;
    std::fill_n(values, count, initial);
    for (const int64_t position : inputs) {
      const T* next = in + position * count;
      for (int64_t i = 0; i < count; ++i) values[i] = fold(values[i], next[i]);
    }
    if (!averaged || (Integer<T> && inputs.empty())) return;
    for (int64_t i = 0; i < count; ++i) values[i] /= static_cast<T>(inputs.size());
  });
  return result;
}

}  // namespace

int64_t WindowAxis::span() const {
  require(size >= 0, "the window size ", size, " must not be negative");
  require(stride > 0, "the stride ", stride, " must be positive");
  require(dilation > 0 && inputDilation > 0, "the dilation ", std::min(dilation, inputDilation), " must be positive");
  return dilatedLength(size, dilation);
}

int64_t WindowAxis::outputLength(int64_t length) const {
  const int64_t needed = span();
  const int64_t padded = checkedAdd(checkedAdd(dilatedLength(length, inputDilation), low), high);
  return padded <= 0 || needed > padded ? 0 : (padded - needed) / stride + 1;
}

void WindowAxis::padSame(int64_t length) {
  const int64_t needed = span();
  const int64_t dilated = dilatedLength(length, inputDilation);
  const int64_t total = dilated == 0 ? 0 : std::max<int64_t>(needed - 1 - (dilated - 1) % stride, 0);
  low = total / 2;
  high = total - low;
}

Shape windowedShape(const Shape& shape, const Window& window) {
  require(window.size() == shape.size(), "a window of rank ", window.size(), " does not fit the shape ", shape);
  Shape result(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    require(window[axis].size > 0, "the window size ", window[axis].size, " must be positive");
    result[axis] = window[axis].outputLength(shape[axis]);
  }
  return result;
}

Tensor padForWindow(const Tensor& x, const Tensor& padding, const Window& window) {
  Ints low;
  Ints high;
  Ints interior;
  bool changes = false;
  for (const WindowAxis& axis : window) {
    low.push_back(axis.low);
    high.push_back(axis.high);
    interior.push_back(axis.inputDilation - 1);
    changes = changes || axis.low != 0 || axis.high != 0 || axis.inputDilation != 1;
  }
  return changes ? pad(x, padding, low, high, interior) : x;
}

Tensor extractWindows(const Tensor& x, const Tensor& padding, const Window& window) {
  Shape shape = windowedShape(x.shape(), window);
  for (const WindowAxis& axis : window) shape.push_back(axis.size);
  if (elementCount(shape) == 0) return {x.type(), shape};
  const Tensor padded = padForWindow(x, padding, window);
  const Ints strides = stridesOf(padded.shape());
  Layout layout{0, Ints(shape.size())};
  for (size_t axis = 0; axis < window.size(); ++axis) {
    layout.strides[axis] = strides[axis] * window[axis].stride;
    layout.strides[window.size() + axis] = strides[axis] * window[axis].dilation;
  }
  return readStrided(padded, layout, shape);
}

void forEachWindow(const Shape& shape, const Window& window,
                   const std::function<void(int64_t output, std::span<const int64_t> inputs)>& visit) {
  const Shape outputShape = windowedShape(shape, window);
  if (elementCount(outputShape) == 0) return;
  // positions[n] are those within the first n axes, and stay while only later axes move.
  std::vector<Ints> positions(shape.size() + 1, Ints{0});
  Ints index(shape.size());
  size_t moved = 0;
  for (int64_t output = 0;; ++output) {
    for (size_t axis = moved; axis < shape.size(); ++axis) {
      extendPositions(positions[axis], window[axis], shape[axis], index[axis], positions[axis + 1]);
    }
    visit(output, positions.back());
    if (!math::advance(index, outputShape)) return;
    moved = shape.size() - 1;
    while (index[moved] == 0) --moved;
  }
}

Tensor pool(const Tensor& x, const Window& window, Pooling pooling, const Tensor& initial) {
  const Tensor result = withComputeType<kBoolean | kNumeric | kQuantized | kQint>(x.type(), [&]<class T>() {
    const T start = initial ? elementAt<T>(initial, 0) : neutralElement<T>(pooling, x.type());
    if (pooling == Pooling::sum || pooling == Pooling::average) {
      return foldWindows(x, window, start, pooling == Pooling::average, std::plus<T>());
    }
    if constexpr (Ordered<T>) {
      if (pooling == Pooling::max) return foldWindows(x, window, start, false, [](T a, T b) { return maximum(a, b); });
      return foldWindows(x, window, start, false, [](T a, T b) { return minimum(a, b); });
    }
    invalid("elements of type ", x.type(), " have no order");
  });
  return convert(result, x.type());
}

}  // namespace assay::math
