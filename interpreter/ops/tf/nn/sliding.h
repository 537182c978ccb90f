// The attributes by which convolutions and pools slide a window: strides, dilations, padding and data_format.
#pragma once

#include "interpreter/exec/op_view.h"
#include "interpreter/math/window.h"

namespace assay {

struct Sliding {
  // `rank` counts the batch and feature axes too. An op without dilations leaves `dilationsName` out.
  Sliding(OpView& op, int64_t rank, std::string_view dilationsName = {});

  int64_t featureAxis() const { return featuresFirst ? 1 : rank - 1; }
  // The batch axis, the spatial axes and the feature axis.
  Ints axes() const;

  // The window over every axis of an input. `sizes` are in the order of the input's axes, like the other lists.
  math::Window window(const Shape& input, const Ints& sizes) const;
  // A run-time error if the window is anything but a single step along the batch or the features.
  math::Window spatialWindow(const Shape& input, const Ints& sizes) const;

  int64_t rank;
  bool featuresFirst;
  bool same;
  Ints strides;
  Ints dilations;
  Ints paddings;  // before and after each axis
};

// Zeros of `shape`, with each element of a window's gradient added at the position that the window chose.
Tensor addAt(const Shape& shape, const Ints& positions, const Tensor& gradient);

}  // namespace assay
