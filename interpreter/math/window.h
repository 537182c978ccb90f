// Windows that slide over a tensor, and the pooling of what they cover. Sizes, strides and dilations below 1 are
// run-time errors.
#pragma once

#include <functional>
#include <span>

#include "interpreter/value/tensor.h"

namespace assay::math {

struct WindowAxis {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;       // the distance between the window's taps
  int64_t inputDilation = 1;  // the distance between the input's elements; the holes are padding
  int64_t low = 0;            // negative padding removes elements
  int64_t high = 0;

  // From the first tap to the last.
  int64_t span() const;
  // How many windows fit along an input of this length; 0 if none does.
  int64_t outputLength(int64_t length) const;
  // Sets the least padding that gives ceil(length / stride) windows. An odd element goes to the high side.
  void padSame(int64_t length);

  bool operator==(const WindowAxis&) const = default;
};
using Window = std::vector<WindowAxis>;

// Here and below, the window has one entry for each axis.
Shape windowedShape(const Shape& shape, const Window& window);

// The input as the window sees it: dilated and padded with a scalar.
Tensor padForWindow(const Tensor& x, const Tensor& padding, const Window& window);

// Every window's elements, with the shape windowedShape followed by the window's sizes.
Tensor extractWindows(const Tensor& x, const Tensor& padding, const Window& window);

// Calls `visit` for each window with its row-major position in the output and those of the input elements that it
// covers, all in increasing order. Padding is left out.
void forEachWindow(const Shape& shape, const Window& window,
                   const std::function<void(int64_t output, std::span<const int64_t> inputs)>& visit);

enum class Pooling : uint8_t {
  sum,
  average,  // divides by the number of input elements covered; integers truncate
  max,      // NaN wins, and +0 is above -0
  min,
};

// Folds each window in index order in the compute type, leaving out the padding, and rounds once. The fold starts
// from the scalar `initial`; without one, from zero, or from the infinity or integer limit that changes nothing.
Tensor pool(const Tensor& x, const Window& window, Pooling pooling, const Tensor& initial = {});

}  // namespace assay::math
