// Resizing of whole images and of boxes within them, and the gradients.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/resize.h"
#include "interpreter/ops/tf/quantization/channels.h"

namespace assay {
namespace {

using math::Interpolation;

math::Sampling sampling(OpView& op, Interpolation interpolation) {
  const math::Sampling given{interpolation, op.attr("align_corners", false),
                             interpolation != Interpolation::area && op.attr("half_pixel_centers", false)};
  require(!given.alignCorners || !given.halfPixelCenters, "align_corners and half_pixel_centers exclude each other");
  return given;
}

Ints heightAndWidth(const Tensor& size) {
  require(size.shape() == Shape{2}, "the size must be a height and a width, got ", size);
  return integers(size);
}

template <Interpolation Method>
Kernel resize(OpView& op) {
  return [how = sampling(op, Method)](const Tensor& images, const Tensor& size) {
    const Ints sides = heightAndWidth(size);
    require(images.rank() != 4 || images.dim(3) > 0, "the images ", images, " must have at least one channel");
    return math::resize(images, sides[0], sides[1], how);
  };
}

template <Interpolation Method>
Kernel resizeGradient(OpView& op) {
  return [how = sampling(op, Method)](const Tensor& gradient, const Tensor& images) {
    math::requireRank(images, 4, "the images");
    require(gradient.dim(0) == images.dim(0) && gradient.dim(3) == images.dim(3), "the gradient ", gradient,
            " must have the batch and the channels of ", images);
    return convert(math::resizeGradient(gradient, images.dim(1), images.dim(2), how), images.type());
  };
}

Kernel nearestGradient(OpView& op) {
  return [how = sampling(op, Interpolation::nearest)](const Tensor& gradient, const Tensor& size) {
    const Ints sides = heightAndWidth(size);
    return convert(math::resizeGradient(gradient, sides[0], sides[1], how), gradient.type());
  };
}

// Where one row or column of a crop lies between two of the image's.
struct CropLine {
  CropLine(float from, float to, int64_t index, int64_t cropLength, int64_t imageLength, bool nearest) {
    const auto last = static_cast<float>(imageLength - 1);
    const auto steps = static_cast<float>(cropLength - 1);
    const float at = cropLength > 1 ? from * last + static_cast<float>(index) * ((to - from) * last / steps)
                                    : (from + to) / 2 * last;
    inside = at >= 0 && at <= last;
    if (!inside) return;
    low = std::min(static_cast<int64_t>(nearest ? std::round(at) : at), imageLength - 1);
    high = nearest ? low : std::min(static_cast<int64_t>(std::ceil(at)), imageLength - 1);
    fraction = nearest ? 0 : at - std::floor(at);
    byTo = cropLength > 1 ? static_cast<float>(index) * last / steps : last / 2;
    byFrom = last - byTo;
  }

  bool inside;
  int64_t low = 0;
  int64_t high = 0;
  float fraction = 0;
  // The derivatives of its place by the box's two edges.
  float byFrom = 0;
  float byTo = 0;
};

// An element of a crop, and the four of the image around it.
struct CropSample {
  int64_t box;
  int64_t output;
  const CropLine& row;
  const CropLine& column;
  int64_t topLeft;
  int64_t topRight;
  int64_t bottomLeft;
  int64_t bottomRight;
};

// Visits the elements of the crops that fall inside their images.
void forEachSample(const Shape& images, const Shape& crops, const Tensor& boxes, const Tensor& boxImages, bool nearest,
                   const std::function<void(const CropSample&)>& visit) {
  require(images.size() == 4 && images[1] > 0 && images[2] > 0,
          "the images must have rank 4 and some pixels, got the shape ", images);
  require(crops.size() == 4 && crops[1] > 0 && crops[2] > 0 && crops[3] == images[3],
          "the crops must have rank 4, some pixels and the images' channels, got the shape ", crops);
  if (crops[0] == 0 && boxes.size() == 0 && boxImages.size() == 0) return;
  require(boxes.shape() == Shape{crops[0], 4} && boxImages.shape() == Shape{crops[0]}, "the boxes ", boxes,
          " and their indices ", boxImages, " must have the shapes [", crops[0], ", 4] and [", crops[0], "]");
  const std::span<const float> edges = boxes.elements<float>();
  const Ints indices = integers(boxImages);
  for (int64_t box = 0; box < crops[0]; ++box) {
    require(indices[box] >= 0 && indices[box] < images[0], "there is no image ", indices[box], " among ", images[0]);
    for (int64_t pixel = 0; pixel < crops[1] * crops[2] && crops[3] > 0; ++pixel) {
      const CropLine row(edges[4 * box], edges[4 * box + 2], pixel / crops[2], crops[1], images[1], nearest);
      const CropLine column(edges[4 * box + 1], edges[4 * box + 3], pixel % crops[2], crops[2], images[2], nearest);
      for (int64_t channel = 0; channel < crops[3] && row.inside && column.inside; ++channel) {
        const auto at = [&](int64_t y, int64_t x) {
          return ((indices[box] * images[1] + y) * images[2] + x) * images[3] + channel;
        };
        visit({box, (box * crops[1] * crops[2] + pixel) * crops[3] + channel, row, column, at(row.low, column.low),
               at(row.low, column.high), at(row.high, column.low), at(row.high, column.high)});
      }
    }
  }
}

bool isNearest(OpView& op) { return op.choice("method", {"bilinear", "nearest"}, "bilinear") == 1; }

float between(float low, float high, const CropLine& line) { return low + (high - low) * line.fraction; }

Kernel cropAndResize(OpView& op) {
  return [nearest = isNearest(op), outside = static_cast<float>(op.attr("extrapolation_value", 0.0))](
             const Tensor& images, const Tensor& boxes, const Tensor& boxImages, const Tensor& size) {
    const Ints sides = heightAndWidth(size);
    const std::vector<float> in = toVector<float>(images);
    require(std::ranges::all_of(boxes.elements<float>(), [](float edge) { return std::isfinite(edge); }),
            "the boxes must be finite");
    Tensor crops = Tensor::uninitialized(dtype::f32, {boxImages.size(), sides[0], sides[1], images.dim(3)});
    const std::span<float> out = crops.mutableElements<float>();
    std::ranges::fill(out, outside);
    forEachSample(images.shape(), crops.shape(), boxes, boxImages, nearest, [&](const CropSample& s) {
      out[s.output] = nearest ? in[s.topLeft]
                              : between(between(in[s.topLeft], in[s.topRight], s.column),
                                        between(in[s.bottomLeft], in[s.bottomRight], s.column), s.row);
    });
    return crops;
  };
}

Kernel cropImageGradient(OpView& op) {
  return [nearest = isNearest(op), type = resultElement(op, kReal)](const Tensor& gradient, const Tensor& boxes,
                                                                    const Tensor& boxImages, const Ints& shape) {
    Tensor sums(dtype::f64, shape);
    const std::span<double> out = sums.mutableElements<double>();
    const std::span<const float> in = gradient.elements<float>();
    forEachSample(shape, gradient.shape(), boxes, boxImages, nearest, [&](const CropSample& s) {
      const float top = (1 - s.row.fraction) * in[s.output];
      const float bottom = s.row.fraction * in[s.output];
      out[s.topLeft] += (1 - s.column.fraction) * top;
      if (nearest) return;
      out[s.topRight] += s.column.fraction * top;
      out[s.bottomLeft] += (1 - s.column.fraction) * bottom;
      out[s.bottomRight] += s.column.fraction * bottom;
    });
    return convert(sums, type);
  };
}

Kernel cropBoxesGradient(OpView& op) {
  op.choice("method", {"bilinear"}, "bilinear");
  return [](const Tensor& gradient, const Tensor& images, const Tensor& boxes, const Tensor& boxImages) {
    const std::vector<float> in = toVector<float>(images);
    const std::span<const float> weights = gradient.elements<float>();
    Tensor sums(dtype::f32, {gradient.dim(0), 4});
    const std::span<float> out = sums.mutableElements<float>();
    forEachSample(images.shape(), gradient.shape(), boxes, boxImages, false, [&](const CropSample& s) {
      const float down = between(in[s.bottomLeft] - in[s.topLeft], in[s.bottomRight] - in[s.topRight], s.column);
      const float across = between(in[s.topRight] - in[s.topLeft], in[s.bottomRight] - in[s.bottomLeft], s.row);
      out[4 * s.box] += down * weights[s.output] * s.row.byFrom;
      out[4 * s.box + 1] += across * weights[s.output] * s.column.byFrom;
      out[4 * s.box + 2] += down * weights[s.output] * s.row.byTo;
      out[4 * s.box + 3] += across * weights[s.output] * s.column.byTo;
    });
    return sums;
  };
}

}  // namespace

void addTfResizing(Registry& ops) {
  constexpr OpTraits kPixels{.types = kInteger | kReal};
  ops.add("tf.CropAndResize", cropAndResize, kPixels, indexedBy({2}));
  ops.add("tf.CropAndResizeGradBoxes", cropBoxesGradient, {.types = kReal});
  ops.add("tf.CropAndResizeGradImage", cropImageGradient, {.types = kReal});
  ops.add("tf.ResizeArea", resize<Interpolation::area>, kPixels, accumulates({0}) | Accuracy::tensor);
  ops.add("tf.ResizeBicubic", resize<Interpolation::bicubic>, kPixels, Accuracy::tensor);
  ops.add("tf.ResizeBicubicGrad", resizeGradient<Interpolation::bicubic>, {.types = kReal}, Accuracy::tensor);
  ops.add("tf.ResizeBilinear", resize<Interpolation::bilinear>, kPixels, accumulates({0}) | Accuracy::tensor);
  ops.add("tf.ResizeBilinearGrad", resizeGradient<Interpolation::bilinear>, {.types = kReal},
          accumulates({0}) | Accuracy::tensor);
  ops.add("tf.ResizeNearestNeighbor", resize<Interpolation::nearest>, kPixels, moves({0}));
  ops.add("tf.ResizeNearestNeighborGrad", nearestGradient, kPixels, accumulates({0}) | Fact::orderFree);
}

}  // namespace assay
