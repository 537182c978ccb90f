// Resamples images of shape [batch, height, width, channels], with coordinates and weights in f32 as TensorFlow and
// TFLite have them. A size that is not positive is a run-time error.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

enum class Interpolation : uint8_t { nearest, bilinear, bicubic, area };

struct Sampling {
  Interpolation interpolation = Interpolation::bilinear;
  bool alignCorners = false;
  bool halfPixelCenters = false;
};

// The nearest pixels keep their element type, whatever it is. The other interpolations give f32.
Tensor resize(const Tensor& images, int64_t height, int64_t width, Sampling sampling);

// The transpose: spreads each pixel of `resized` over those of an image of this size that it was made from. Gives the
// compute type of `resized`.
Tensor resizeGradient(const Tensor& resized, int64_t height, int64_t width, Sampling sampling);

}  // namespace assay::math
