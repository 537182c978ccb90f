// NumPy-style slicing, as TensorFlow and TFLite encode it: three vectors, and masks with one bit for each entry.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// Where bits of one entry disagree, ellipsis beats newAxis, which beats shrinkAxis.
struct SliceMasks {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t ellipsis = 0;
  int64_t newAxis = 0;
  int64_t shrinkAxis = 0;
};

// A slice resolved against the shape that it applies to.
struct StridedSlice {
  StridedSlice(const Shape& whole, const Ints& begin, const Ints& end, const Ints& strides, const SliceMasks& masks);

  Tensor read(const Tensor& x) const;
  // `update` must have the slice's shape. In place for a sole owner.
  Tensor write(Tensor x, const Tensor& update) const;

  // For each axis of the whole.
  Ints starts;
  Shape sizes;
  Ints steps;
  // Of the slice: with the new axes and without the shrunk ones.
  Shape shape;
};

}  // namespace assay::math
