// Resamples images through a filter, under a scale and a translation. Positions and weights are f32, as in the engine.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include <llvm/ADT/StringRef.h>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"

namespace assay {
namespace {

template <int Radius>
float lanczos(float x) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const auto sine = [](float angle) { return static_cast<float>(std::sin(double{angle})); };
  if (x > Radius) return 0;
  return x <= 1e-3 ? 1 : Radius * sine(kPi * x) * sine(kPi * x / Radius) / (kPi * kPi * x * x);
}

float gaussian(float x) { return x >= 1.5F ? 0 : static_cast<float>(std::exp(-2.0 * (x * x))); }
float box(float x) { return x == 0.5F ? 0.5F : static_cast<float>(x < 0.5F); }
float triangle(float x) { return std::max(1 - x, 0.0F); }

float keysCubic(float x) {
  if (x >= 2) return 0;
  return x >= 1 ? ((-0.5F * x + 2.5F) * x - 4) * x + 2 : (1.5F * x - 2.5F) * x * x + 1;
}

float mitchellCubic(float x) {
  if (x >= 2) return 0;
  return x >= 1 ? ((-7.0F / 18 * x + 2) * x - 10.0F / 3) * x + 16.0F / 9 : (7.0F / 6 * x - 2) * x * x + 8.0F / 9;
}

struct Filter {
  std::string_view name;
  float radius;
  float (*weight)(float distance);
};

constexpr std::array<Filter, 8> kFilters{{
    {"box", 1, box},
    {"gaussian", 1.5, gaussian},
    {"keyscubic", 2, keysCubic},
    {"lanczos1", 1, lanczos<1>},
    {"lanczos3", 3, lanczos<3>},
    {"lanczos5", 5, lanczos<5>},
    {"mitchellcubic", 2, mitchellCubic},
    {"triangle", 1, triangle},
}};

// The weights of the consecutive source pixels that make one pixel.
struct Span {
  int64_t start = 0;
  std::vector<float> weights;
};

class Resampler {
 public:
  explicit Resampler(OpView& op) : antialias_(op.attr("antialias", true)) {
    const std::string name = llvm::StringRef(op.attr("kernel_type", "lanczos3")).lower();
    filter_ = std::ranges::find(kFilters, name, &Filter::name);
    require(filter_ != kFilters.end(), "there is no kernel_type ", quoted(name));
  }

  // To the height and width in `size`. The gradient spreads each pixel over those that it was made from.
  Tensor apply(const Tensor& images, const Ints& size, const Tensor& scale, const Tensor& translation,
               bool gradient) const {
    math::requireRank(images, 4, "the images");
    require(size.size() == 2 && size[0] > 0 && size[1] > 0, "the size must be 2 positive numbers, got ", size);
    require(scale.size() == 2 && translation.size() == 2, "the scale and the translation must have 2 elements each");
    require(images.dim(1) > 0 && images.dim(2) > 0 && images.dim(3) > 0, "the images ", images, " have no pixels");
    Tensor from = convert(images, dtype::f32);
    for (int64_t axis = 1; axis <= 2; ++axis) {
      const auto factor = elementAt<float>(scale, axis - 1);
      require(factor > 0, "the scale must be positive, got ", factor);
      Shape shape = from.shape();
      shape[axis] = size[axis - 1];
      Tensor to(dtype::f32, shape);
      const int64_t sources = (gradient ? to : from).dim(axis);
      for (int64_t pixel = 0; to.size() > 0 && pixel < (gradient ? from : to).dim(axis); ++pixel) {
        const Span span = spanOf(pixel, sources, factor, elementAt<float>(translation, axis - 1));
        for (int64_t source = span.start; const float weight : span.weights) {
          addLine(from, gradient ? pixel : source, to, gradient ? source : pixel, axis, weight);
          ++source;
        }
      }
      from = std::move(to);
    }
    return from;
  }

 private:
  static void addLine(const Tensor& from, int64_t source, Tensor& to, int64_t target, int64_t axis, float weight) {
    const math::AxisSplit split(from.shape(), axis);
    const std::span<const float> in = from.elements<float>();
    const std::span<float> out = to.mutableElements<float>();
    const int64_t length = to.dim(axis);
    for (int64_t outer = 0; outer < split.outer; ++outer) {
      for (int64_t i = 0; i < split.inner; ++i)
        out[(outer * length + target) * split.inner + i] +=
            weight * in[(outer * split.length + source) * split.inner + i];
    }
  }

  Span spanOf(int64_t pixel, int64_t sources, float scale, float translation) const {
    const float step = 1 / scale;
    const float stretch = antialias_ ? std::max(step, 1.0F) : 1;
    const float middle = (static_cast<float>(pixel) + 0.5F) * step - step * translation;
    if (std::isnan(middle) || middle < 0 || middle > static_cast<float>(sources)) return {};
    const auto clamped = [&](double x) {
      return static_cast<int64_t>(std::clamp(x, 0.0, static_cast<double>(sources - 1)));
    };
    Span span{clamped(std::ceil(middle - filter_->radius * stretch - 0.5F)), {}};
    const int64_t last = clamped(std::floor(middle + filter_->radius * stretch - 0.5F));
    float total = 0;
    for (int64_t source = span.start; source <= last; ++source) {
      span.weights.push_back(filter_->weight(std::abs((static_cast<float>(source) + 0.5F - middle) * (1 / stretch))));
      total += span.weights.back();
    }
    if (std::abs(total) < 1000 * FLT_MIN) return {};
    for (float& weight : span.weights) weight *= 1 / total;
    return span;
  }

  const Filter* filter_;
  bool antialias_;
};

Kernel scaleAndTranslate(OpView& op) {
  return [resampler = Resampler(op)](const Tensor& images, const Ints& size, const Tensor& scale,
                                     const Tensor& translation) {
    return resampler.apply(images, size, scale, translation, false);
  };
}

Kernel scaleAndTranslateGradient(OpView& op) {
  return [resampler = Resampler(op)](const Tensor& gradient, const Tensor& images, const Tensor& scale,
                                     const Tensor& translation) {
    math::requireRank(images, 4, "the original images");
    return resampler.apply(gradient, {images.dim(1), images.dim(2)}, scale, translation, true);
  };
}

}  // namespace

void addTfScaling(Registry& ops) {
  const Registry::Shared all(ops, Fact::orderFree | Accuracy::tensor);
  ops.add("tf.ScaleAndTranslate", scaleAndTranslate, {.types = kInteger | kReal});
  ops.add("tf.ScaleAndTranslateGrad", scaleAndTranslateGradient, {.types = kReal}, measures({1}));
}

}  // namespace assay
