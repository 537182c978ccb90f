// Warps images by projective transforms. Positions and weights are f32 without denormals, as in the engine.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/tf/elementwise/elementwise.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

float normal(float value) { return tf::flushed<float>(value); }

// What lies around an image.
enum class Border : uint8_t { constant, nearest, reflect, wrap };

// Where a position along an axis is read.
float folded(float position, int64_t length, Border border) {
  if (border == Border::constant) return position;
  const auto size = static_cast<float>(length);
  const float last = size - 1;
  const bool before = position < 0;
  if (length > 1 && (before || position > last)) {
    if (border == Border::wrap) {
      // The engine counts periods of one less than the length, and then moves by as many whole lengths.
      position -= static_cast<float>(size * (std::trunc(position / last) - (before ? 1.0 : 0.0)));
    } else if (border == Border::reflect) {
      position -= 2 * size * std::trunc(position / (2 * size));
      if (before) {
        position = position < -size ? position + 2 * size : -position - 1;
      } else if (position >= size) {
        position = 2 * size - position - 1;
      }
    }
  }
  return std::min(std::max(position, 0.0F), last);
}

struct Warp {
  explicit Warp(OpView& op)
      : bilinear(op.choice("interpolation", {"NEAREST", "BILINEAR"}) == 1),
        border(static_cast<Border>(op.choice("fill_mode", {"CONSTANT", "NEAREST", "REFLECT", "WRAP"}, "CONSTANT"))) {}

  // A transform takes the position of a pixel of the result to the one that it is read from.
  Tensor operator()(const Tensor& images, const Tensor& transforms, const Tensor& size, const Tensor& fill) const {
    math::requireRank(images, 4, "the images");
    math::requireRank(fill, 0, "the fill value");
    require(transforms.shape() == Shape{1, 8} || transforms.shape() == Shape{images.dim(0), 8}, "the transforms ",
            transforms, " must be one row of 8 elements, or one for each of the images ", images);
    const Ints lengths = integers(size);
    require(size.shape() == Shape{2} && lengths[0] > 0 && lengths[1] > 0, "the size must be 2 positive numbers, got ",
            lengths);
    const int64_t channels = images.dim(3);
    Tensor result(images.type(), {images.dim(0), lengths[0], lengths[1], channels});
    if (result.size() == 0) return result;

    const Tensor filler = convert(fill, images.type());
    const bool holdsFill = fits(elementAt<float>(fill, 0), filler);
    std::vector<Mark> marks(result.size());
    int64_t position = 0;
    math::forEachIndex(std::span(result.shape()).first(3), [&](const Ints& index) {
      const auto term = [&](int64_t at) {
        return normal(elementAt<float>(transforms, index[0] % transforms.dim(0) * 8 + at));
      };
      const auto linear = [&](int64_t at) {
        return normal(term(at) * static_cast<float>(index[2]) + term(at + 1) * static_cast<float>(index[1]));
      };
      const float depth = linear(6) + 1;
      const float x = depth == 0 ? 0 : normal(normal(linear(0) + term(2)) / depth);
      const float y = depth == 0 ? 0 : normal(normal(linear(3) + term(5)) / depth);
      // Beyond this the engine's conversion to an index is undefined.
      const bool isLost = !(std::abs(x) < 0x1p62F && std::abs(y) < 0x1p62F);
      const float column = folded(x, images.dim(2), border);
      const float row = folded(y, images.dim(1), border);
      for (int64_t channel = 0; channel < channels; ++channel, ++position) {
        const auto pixel = [&](float atRow, float atColumn) -> std::pair<const Tensor&, int64_t> {
          if (depth != 0 && atRow >= 0 && atRow < static_cast<float>(images.dim(1)) && atColumn >= 0 &&
              atColumn < static_cast<float>(images.dim(2))) {
            const int64_t line = index[0] * images.dim(1) + static_cast<int64_t>(atRow);
            return {images, (line * images.dim(2) + static_cast<int64_t>(atColumn)) * channels + channel};
          }
          if (!holdsFill) marks[position] = Mark::free;
          return {filler, 0};
        };
        if (isLost) {
          marks[position] = Mark::free;
        } else if (bilinear && depth != 0) {
          const float value = between(row, [&](float atRow) {
            return between(column, [&](float atColumn) {
              const auto [source, at] = pixel(atRow, atColumn);
              return normal(elementAt<float>(source, at));
            });
          });
          const Tensor element = convert(Tensor::scalar(value), images.type());
          if (!fits(value, element)) marks[position] = Mark::free;
          math::copyRun(element, 0, result, position, 1);
        } else {
          const auto [source, at] = pixel(std::round(row), std::round(column));
          math::copyRun(source, at, result, position, 1);
        }
      }
    });
    result.setMarks(marks);
    return result;
  }

  template <class Read>
  static float between(float position, const Read& read) {
    const float low = std::floor(position);
    const float high = low + 1;
    return normal(normal((high - position) * read(low)) + normal((position - low) * read(high)));
  }

  // The engine's conversion of a float that an integer type cannot hold is undefined.
  static bool fits(float value, const Tensor& converted) {
    return converted.type().is(kReal) || (value < 0x1p63F && elementAt<double>(converted, 0) == std::trunc(value));
  }

  bool bilinear;
  Border border;
};

Kernel warp(OpView& op) { return Warp(op); }

Kernel warpOverZeros(OpView& op) {
  return [warp = Warp(op)](const Tensor& images, const Tensor& transforms, const Tensor& size) {
    return warp(images, transforms, size, Tensor::scalar(0.0F));
  };
}

OpFacts factsOfInterpolation(ir::Op op) {
  const ir::Attribute how = op.attribute("interpolation");
  return how && how.as<std::string>() == "NEAREST" ? moves({0, 3}) : OpFacts(Accuracy::tensor);
}

}  // namespace

void addTfWarping(Registry& ops) {
  const Registry::Shared all(ops, refinedBy(factsOfInterpolation));
  ops.add("tf.ImageProjectiveTransformV2", warpOverZeros, {.types = kInteger | kReal});
  ops.add("tf.ImageProjectiveTransformV3", warp, {.types = kInteger | kReal});
}

}  // namespace assay
