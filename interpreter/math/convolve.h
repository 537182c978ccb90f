// Convolution in any number of dimensions, and its two gradients. Elements are treated as in contract.h. A sum runs
// over the filter's spatial axes and, fastest, its input features. Padding and the holes of a dilated input are zeros
// that take part, so an infinite weight over them gives NaN.
#pragma once

#include "interpreter/math/window.h"

namespace assay::math {

struct Convolution {
  // One entry for each spatial axis. The sizes are taken from the filter, whatever they are here.
  Window window;
  // Where each tensor has its axes. An empty list stands for 0, 1, 2, ...: NHWC and HWIO.
  Ints inputAxes;   // batch, spatial..., feature
  Ints filterAxes;  // spatial..., input feature, output feature
  Ints outputAxes;  // batch, spatial..., feature
  // The input's features, or its batch, fall into this many consecutive groups, as do the output's features.
  // A depthwise convolution has one group for each input feature.
  int64_t featureGroups = 1;
  int64_t batchGroups = 1;
};

// The shape of the result. Shapes that do not fit each other are run-time errors.
Shape convolvedShape(const Shape& input, const Shape& filter, const Convolution& convolution);

Tensor convolve(const Tensor& input, const Tensor& filter, const Convolution& convolution, ElementType result);

// The transposed convolution: `output` has the shape of a result, and each of its elements is spread through the
// filter over an input of `inputShape`. What lands on padding is dropped.
Tensor convolveToInput(const Shape& inputShape, const Tensor& filter, const Tensor& output,
                       const Convolution& convolution, ElementType result);

// For each weight, the sum of the input elements that it meets times the elements of `output` that they go to.
Tensor convolveToFilter(const Tensor& input, const Shape& filterShape, const Tensor& output,
                        const Convolution& convolution, ElementType result);

}  // namespace assay::math
