// Resizing images, and choosing among boxes.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/resize.h"
#include "interpreter/math/suppression.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {
namespace {

math::Sampling samplingOf(OpView& op, math::Interpolation interpolation) {
  return {interpolation, op.attr("align_corners", false), op.attr("half_pixel_centers", false)};
}

void requireImageSize(const Ints& size) { require(size.size() == 2, "the new size must be a pair, got ", size); }

Kernel resizeNearestNeighbor(OpView& op) {
  return [sampling = samplingOf(op, math::Interpolation::nearest)](const Tensor& images, const Ints& size) {
    requireImageSize(size);
    return math::resize(images, size[0], size[1], sampling);
  };
}

// The two pixels on either side of a new one, and the share of the second.
template <class T>
struct Neighbours {
  int64_t before;
  int64_t after;
  T share;
};

// An integer share counts 1024ths.
template <class T>
constexpr T kWhole = Real<T> ? 1 : 1024;

template <class T>
Neighbours<T> neighboursOf(int64_t index, int64_t from, int64_t to, math::Sampling sampling) {
  const int64_t corners = sampling.alignCorners && to > 1 ? 1 : 0;
  const auto inside = [&](auto pixel) { return std::clamp<int64_t>(static_cast<int64_t>(pixel), 0, from - 1); };
  if constexpr (Real<T>) {
    const float scale = static_cast<float>(from - corners) / static_cast<float>(to - corners);
    const float shift = sampling.halfPixelCenters ? 0.5F : 0;
    const float at = std::fma(static_cast<float>(index) + shift, scale, -shift);
    return {inside(at), inside(std::ceil(at)), at - static_cast<float>(inside(at))};
  } else {
    const int64_t scale = (1024 * (from - corners) + (to - corners) / 2) / (to - corners);
    const int64_t at = index * scale + (sampling.halfPixelCenters ? scale / 2 - 512 : 0);
    return {inside(at / 1024), inside((at + 1023) / 1024), at - 1024 * inside(at / 1024)};
  }
}

int64_t multiplyAdd(int64_t a, int64_t b, int64_t c) { return a * b + c; }
template <Real T>
T multiplyAdd(T a, T b, T c) {
  return std::fma(a, b, c);
}

// Weighs all four pixels in one sum, which rounds differently from TensorFlow's axis by axis.
template <class T, class Finish>
Tensor blend(const Tensor& images, const Ints& size, math::Sampling sampling, Finish finish) {
  const int64_t height = images.dim(1);
  const int64_t width = images.dim(2);
  const int64_t depth = images.dim(3);
  Tensor result(elementTypeOf<T>(), {images.dim(0), size[0], size[1], depth});
  const std::vector<T> pixels = toVector<T>(images);
  T* out = result.mutableElements<T>().data();
  for (int64_t pixel = 0; pixel * depth < result.size(); ++pixel) {
    const auto y = neighboursOf<T>(pixel / size[1] % size[0], height, size[0], sampling);
    const auto x = neighboursOf<T>(pixel % size[1], width, size[1], sampling);
    const T* image = pixels.data() + pixel / size[1] / size[0] * height * width * depth;
    for (const T* channel = image; channel != image + depth; ++channel) {
      const auto at = [&](int64_t row, int64_t column) { return channel[(row * width + column) * depth]; };
      T sum = at(y.after, x.before) * y.share * (kWhole<T> - x.share);
      sum = multiplyAdd(at(y.before, x.before) * (kWhole<T> - y.share), kWhole<T> - x.share, sum);
      sum = multiplyAdd(at(y.before, x.after) * (kWhole<T> - y.share), x.share, sum);
      *out++ = finish(multiplyAdd(at(y.after, x.after) * y.share, x.share, sum));
    }
  }
  return convert(result, images.type());
}

Kernel resizeBilinear(OpView& op) {
  return [sampling = samplingOf(op, math::Interpolation::bilinear)](const Tensor& images, const Ints& size) {
    requireImageSize(size);
    math::requireRank(images, 4, "the images");
    require(std::min({size[0], size[1], images.dim(1), images.dim(2)}) > 0, "cannot resize ", images, " to ", size);
    require(!sampling.alignCorners || !sampling.halfPixelCenters, "corners and pixel centers cannot both be aligned");
    const ElementType type = images.type();
    if (type == dtype::u8) return blend<float>(images, size, sampling, [](float x) { return x + 0.5F; });
    if (type == dtype::i8 || type == dtype::i16) {
      return blend<int64_t>(images, size, sampling,
                            [](int64_t x) { return (x + (x > 0 ? 1 : -1) * (1 << 19)) / (1 << 20); });
    }
    return withComputeType<kReal>(type, [&]<class T>() { return blend<T>(images, size, sampling, std::identity()); });
  };
}

// The indices, their scores and their number. Zeros fill the first two up to the limit.
Tensors nonMaxSuppressionV5(const Tensor& boxes, const Tensor& scores, int64_t limit, double overlapThreshold,
                            double scoreThreshold, double sigma) {
  math::requireRank(scores, 1, "the scores");
  require(boxes.shape() == Shape{scores.dim(0), 4}, boxes, " does not hold a box for each of ", scores);
  require(limit >= 0 && sigma >= 0, "the limit, ", limit, ", and sigma, ", sigma, ", must not be negative");
  Tensor indices(dtype::i32, {limit});
  Tensor best(dtype::f32, {limit});
  const std::vector<float> corners = toVector<float>(boxes);
  const math::Survivors survivors = math::suppress(
      toVector<float>(scores), [&](int64_t a, int64_t b) { return math::intersectionOverUnion(corners, a, b); },
      {limit, static_cast<float>(scoreThreshold), static_cast<float>(overlapThreshold), true,
       static_cast<float>(sigma)});
  std::ranges::copy(survivors.indices, indices.mutableElements<int32_t>().begin());
  std::ranges::copy(survivors.scores, best.mutableElements<float>().begin());
  return {indices, convert(best, scores.type()), fromScalar(dtype::i32, std::ssize(survivors.indices))};
}

Tensors nonMaxSuppressionV4(const Tensor& boxes, const Tensor& scores, int64_t limit, double overlapThreshold,
                            double scoreThreshold) {
  const Tensors results = nonMaxSuppressionV5(boxes, scores, limit, overlapThreshold, scoreThreshold, 0);
  return {results[0], results[2]};
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflImage(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.non_max_suppression_v4", nonMaxSuppressionV4, {.types = kReal}, Fact::ordering);
  ops.add("tfl.non_max_suppression_v5", nonMaxSuppressionV5, {.types = kReal}, Fact::ordering);
  addOnStorage(ops, "tfl.resize_bilinear", resizeBilinear, accumulates({0}) | Accuracy::tensor);
  addOnStorage(ops, "tfl.resize_nearest_neighbor", resizeNearestNeighbor, moves({0}));
}

}  // namespace assay
