#include "interpreter/math/resize.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

constexpr int64_t kHeightAxis = 1;
constexpr int64_t kWidthAxis = 2;

// One input pixel's share of one output pixel, along an axis.
struct Tap {
  int64_t output;
  int64_t input;
  float weight;
};

class AxisSampler {
 public:
  AxisSampler(int64_t inputLength, int64_t outputLength, Sampling sampling)
      : last_(inputLength - 1), outputLength_(outputLength), sampling_(sampling) {
    const int64_t corners = sampling.alignCorners && inputLength > 1 && outputLength > 1 ? 1 : 0;
    scale_ = static_cast<float>(inputLength - corners) / static_cast<float>(outputLength - corners);
  }

  // In the order of the outputs.
  std::vector<Tap> taps() const {
    std::vector<Tap> taps;
    for (int64_t output = 0; output < outputLength_; ++output) {
      switch (sampling_.interpolation) {
        case Interpolation::nearest:
          addNearest(output, taps);
          break;
        case Interpolation::bilinear:
          addLinear(output, taps);
          break;
        case Interpolation::bicubic:
          addCubic(output, taps);
          break;
        case Interpolation::area:
          addArea(output, taps);
          break;
      }
    }
    return taps;
  }

 private:
  float shift() const { return sampling_.halfPixelCenters ? 0.5F : 0.0F; }
  float scaled(int64_t output) const { return (static_cast<float>(output) + shift()) * scale_; }
  int64_t inside(float index) const { return std::clamp<int64_t>(static_cast<int64_t>(index), 0, last_); }

  void addNearest(int64_t output, std::vector<Tap>& taps) const {
    taps.push_back({output, inside(sampling_.alignCorners ? std::round(scaled(output)) : scaled(output)), 1});
  }

  void addLinear(int64_t output, std::vector<Tap>& taps) const {
    const float at = scaled(output) - shift();
    const float fraction = at - std::floor(at);
    taps.push_back({output, inside(std::floor(at)), 1 - fraction});
    taps.push_back({output, inside(std::ceil(at)), fraction});
  }

  // Keys's kernel, at distances rounded to 1/1024. With half-pixel centers its parameter is -0.5 and not -0.75, and
  // pixels outside the image are left out and not replaced by the edge.
  void addCubic(int64_t output, std::vector<Tap>& taps) const {
    const float at = scaled(output) - shift();
    const float fraction = std::nearbyint((at - std::floor(at)) * 1024) / 1024;
    const double a = sampling_.halfPixelCenters ? -0.5 : -0.75;
    float total = 0;
    for (const float step : {-1.0F, 0.0F, 1.0F, 2.0F}) {
      const double x = std::abs(step - fraction);
      const double weight = x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : ((a * x - 5 * a) * x + 8 * a) * x - 4 * a;
      const float index = std::floor(at) + step;
      const bool dropped = sampling_.halfPixelCenters && static_cast<float>(inside(index)) != index;
      taps.push_back({output, inside(index), dropped ? 0 : static_cast<float>(weight)});
      total += taps.back().weight;
    }
    if (!sampling_.halfPixelCenters || total == 0) return;
    for (Tap& tap : std::span(taps).last(4)) tap.weight *= 1 / total;
  }

  void addArea(int64_t output, std::vector<Tap>& taps) const {
    const float from = scaled(output);
    const float to = scaled(output + 1);
    for (auto pixel = static_cast<int64_t>(from); static_cast<float>(pixel) < to; ++pixel) {
      const float covered = std::min(to, static_cast<float>(pixel + 1)) - std::max(from, static_cast<float>(pixel));
      taps.push_back({output, std::min(pixel, last_), covered / scale_});
    }
  }

  int64_t last_;
  int64_t outputLength_;
  Sampling sampling_;
  float scale_;
};

// Calls blend(input, output, inner) with the images at each index before the axis, whose pixels are `inner` apart.
template <class T, class Blend>
Tensor alongAxis(const Tensor& x, int64_t axis, int64_t length, Blend blend) {
  Shape shape = x.shape();
  shape[axis] = length;
  Tensor result(x.type(), shape);
  const AxisSplit split(x.shape(), axis);
  for (int64_t outer = 0; outer < split.outer; ++outer) {
    blend(x.elements<T>().data() + outer * split.length * split.inner,
          result.mutableElements<T>().data() + outer * length * split.inner, split.inner);
  }
  return result;
}

template <class T>
Tensor sumTaps(const Tensor& x, int64_t axis, int64_t length, const std::vector<Tap>& taps) {
  return alongAxis<T>(x, axis, length, [&](const T* in, T* out, int64_t inner) {
    for (const Tap& tap : taps) {
      const auto weight = static_cast<T>(tap.weight);
      for (int64_t i = 0; i < inner; ++i) out[tap.output * inner + i] += in[tap.input * inner + i] * weight;
    }
  });
}

Tensor resizeAxis(const Tensor& x, int64_t axis, int64_t length, Sampling sampling) {
  const std::vector<Tap> taps = AxisSampler(x.dim(axis), length, sampling).taps();
  if (sampling.interpolation == Interpolation::nearest) {
    Ints indices;
    for (const Tap& tap : taps) indices.push_back(tap.input);
    return takeAlong(x, axis, indices);
  }
  if (sampling.interpolation != Interpolation::bilinear) return sumTaps<float>(x, axis, length, taps);
  return alongAxis<float>(x, axis, length, [&](const float* in, float* out, int64_t inner) {
    for (size_t n = 0; n < taps.size(); n += 2) {
      const float* low = in + taps[n].input * inner;
      const float* high = in + taps[n + 1].input * inner;
      for (int64_t i = 0; i < inner; ++i) *out++ = low[i] + (high[i] - low[i]) * taps[n + 1].weight;
    }
  });
}

Shape resizedShape(const Tensor& images, int64_t height, int64_t width) {
  requireRank(images, 4, "the images");
  require(height > 0 && width > 0 && images.dim(kHeightAxis) > 0 && images.dim(kWidthAxis) > 0,
          "cannot resize between ", images, " and ", height, " by ", width, " pixels: no side may be empty");
  return {images.dim(0), height, width, images.dim(3)};
}

}  // namespace

Tensor resize(const Tensor& images, int64_t height, int64_t width, Sampling sampling) {
  const Shape shape = resizedShape(images, height, width);
  Tensor result = sampling.interpolation == Interpolation::nearest ? images : convert(images, dtype::f32);
  // This refuses a size past the limit before any table of that size is made.
  if (Tensor blank = Tensor::uninitialized(result.type(), shape); blank.size() == 0) return blank;
  if (sampling.interpolation == Interpolation::bilinear && shape == images.shape()) return result;
  return resizeAxis(resizeAxis(result, kWidthAxis, width, sampling), kHeightAxis, height, sampling);
}

Tensor resizeGradient(const Tensor& resized, int64_t height, int64_t width, Sampling sampling) {
  const Shape shape = resizedShape(resized, height, width);
  return withComputeType<kInteger | kReal>(resized.type(), [&]<class T>() {
    Tensor result = convert(resized, elementTypeOf<T>());
    if (elementCount(shape) == 0) return Tensor(result.type(), shape);
    for (const int64_t axis : {kHeightAxis, kWidthAxis}) {
      std::vector<Tap> taps = AxisSampler(shape[axis], resized.dim(axis), sampling).taps();
      for (Tap& tap : taps) std::swap(tap.input, tap.output);
      result = sumTaps<T>(result, axis, shape[axis], taps);
    }
    return result;
  });
}

}  // namespace assay::math
