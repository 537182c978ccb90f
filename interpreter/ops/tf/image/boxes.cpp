// Draws boxes on images, and cuts glimpses out of them.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// Toward zero, and near enough to it that sums of pixel positions cannot overflow.
int64_t pixelAt(float position) { return elementAt<int32_t>(Tensor::scalar(position), 0); }

Tensor defaultColors(int64_t channels) {
  std::vector<float> colors{1,   1,   0, 1, 0,   0, 1, 1, 1, 0, 0,   1, 0, 1, 0, 1, 0.5, 0, 0.5, 1,
                            0.5, 0.5, 0, 1, 0.5, 0, 0, 1, 0, 0, 0.5, 1, 0, 1, 1, 1, 1,   0, 1,   1};
  if (channels == 1) std::ranges::fill(colors, 1);
  return fromVector(dtype::f32, {10, 4}, colors);
}

// The boxes of an image take the colours in turn. An edge that lies outside the image is not drawn.
Tensor drawBoxes(Tensor images, const Tensor& boxes, const Tensor& colors) {
  math::requireRank(images, 4, "the images");
  math::requireRank(boxes, 3, "the boxes");
  math::requireRank(colors, 2, "the colors");
  const int64_t height = images.dim(1);
  const int64_t width = images.dim(2);
  const int64_t channels = images.dim(3);
  require(boxes.dim(0) == images.dim(0) && boxes.dim(2) == 4, "the boxes ", boxes, " do not fit the images ", images);
  require(channels == 1 || channels == 3 || channels == 4, "the images must have 1, 3 or 4 channels, got ", images);
  require(colors.dim(1) >= channels, "the colors ", colors, " have fewer channels than the images ", images);
  const Tensor palette = convert(colors.size() > 0 ? colors : defaultColors(channels), images.type());
  for (int64_t box = 0; box < boxes.size() / 4; ++box) {
    const auto edge = [&](int64_t side, int64_t length) {
      return pixelAt(elementAt<float>(boxes, 4 * box + side) * static_cast<float>(length - 1));
    };
    const auto [top, left, bottom, right] =
        std::array{edge(0, height), edge(1, width), edge(2, height), edge(3, width)};
    if (top > bottom || left > right) continue;
    const auto paint = [&](int64_t row, int64_t column) {
      if (row < 0 || row >= height || column < 0 || column >= width) return;
      math::copyRun(palette, box % boxes.dim(1) % palette.dim(0) * palette.dim(1), images,
                    ((box / boxes.dim(1) * height + row) * width + column) * channels, channels);
    };
    for (int64_t column = std::max<int64_t>(left, 0); column <= std::min(right, width - 1); ++column) {
      paint(top, column);
      paint(bottom, column);
    }
    for (int64_t row = std::max<int64_t>(top, 0); row <= std::min(bottom, height - 1); ++row) {
      paint(row, left);
      paint(row, right);
    }
  }
  return images;
}

Tensor drawBoxesInDefaultColors(Tensor images, const Tensor& boxes) {
  return drawBoxes(std::move(images), boxes, Tensor(dtype::f32, {0, 4}));
}

struct Glimpses {
  Glimpses(OpView& op, int version)
      : centered(op.attr("centered", true)), normalized(op.attr("normalized", true)), version(version) {
    const size_t noise =
        op.attr("noise", "uniform").empty() ? 0 : op.choice("noise", {"uniform", "gaussian", "zero"}, "uniform");
    require(!op.attr("uniform_noise", true) || noise == 0, "uniform_noise contradicts the attribute 'noise'");
    noisy = noise != 2;
  }

  // The first version always takes the offset for the glimpse's middle. The second does only if it is both centered
  // and normalized.
  int64_t start(float offset, int64_t imageLength, int64_t glimpseLength) const {
    const auto length = static_cast<float>(imageLength);
    const bool fromMiddle = version == 1 || (centered && normalized);
    if (normalized) offset *= length;
    if (centered) offset = (fromMiddle ? offset / 2 : offset) + length / 2;
    return pixelAt(fromMiddle ? offset - static_cast<float>(glimpseLength) / 2 : offset);
  }

  Tensor operator()(const Tensor& images, const Tensor& size, const Tensor& offsets) const {
    math::requireRank(images, 4, "the images");
    require(size.shape() == Shape{2}, "the size must have 2 elements, got ", size);
    require(offsets.shape() == Shape{images.dim(0), 2}, "the offsets ", offsets, " do not fit the images ", images);
    const Ints lengths = integers(size);
    const int64_t channels = images.dim(3);
    Tensor result(images.type(), {images.dim(0), lengths[0], lengths[1], channels});
    if (result.size() == 0) return result;
    std::vector<Mark> marks(result.size());
    int64_t position = 0;
    math::forEachIndex(std::span(result.shape()).first(3), [&](Ints index) {
      bool inside = true;
      for (int64_t axis = 1; axis <= 2; ++axis) {
        index[axis] += start(elementAt<float>(offsets, 2 * index[0] + axis - 1), images.dim(axis), lengths[axis - 1]);
        inside = inside && index[axis] >= 0 && index[axis] < images.dim(axis);
      }
      index.push_back(0);
      if (inside) math::copyRun(images, math::positionOf(index, images.shape()), result, position, channels);
      if (!inside && noisy) std::fill_n(&marks[position], channels, Mark::free);
      position += channels;
    });
    result.setMarks(marks);
    return result;
  }

  bool centered;
  bool normalized;
  int version;
  bool noisy = false;  // what lies outside the image is drawn at random, without a seed
};

template <int Version>
Kernel extractGlimpse(OpView& op) {
  return Glimpses(op, Version);
}

}  // namespace

void addTfBoxes(Registry& ops) {
  constexpr OpTraits kImages{.types = kReal};
  ops.add("tf.DrawBoundingBoxes", drawBoxesInDefaultColors, kImages);
  ops.add("tf.DrawBoundingBoxesV2", drawBoxes, kImages);
  ops.add("tf.ExtractGlimpse", extractGlimpse<1>, kImages, Fact::random);
  ops.add("tf.ExtractGlimpseV2", extractGlimpse<2>, kImages, Fact::random);
}

}  // namespace assay
