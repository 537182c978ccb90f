// Colour spaces, and changes of hue, saturation and contrast.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"

namespace assay {
namespace {

using Pixel = std::array<double, 3>;

// The engine rounds to the element type after every step.
struct Rounding {
  double operator()(double x) const { return type == dtype::f64 ? x : elementAt<double>(fromScalar(type, x), 0); }

  ElementType type;
};

template <class Function>
Tensor mapPixels(const Tensor& images, int64_t leastRank, Function function) {
  math::requireRankAtLeast(images, leastRank, "the images");
  require(images.dim(-1) == 3, "the images must have 3 channels, got ", images);
  std::vector<double> values = toVector<double>(images);
  for (size_t i = 0; i < values.size(); i += 3)
    std::ranges::copy(function(Pixel{values[i], values[i + 1], values[i + 2]}), &values[i]);
  return fromVector(images.type(), images.shape(), values);
}

Pixel toHsv(const Pixel& pixel, Rounding round) {
  const auto [red, green, blue] = pixel;
  const double value = std::ranges::max(pixel);
  const double range = round(value - std::ranges::min(pixel));
  const double sixth = round(round(1 / range) * round(1.0 / 6));
  const auto turned = [&](double difference, double start) {
    return round(round(sixth * round(difference)) + round(start / 6));
  };
  double hue = 0;
  if (range > 0) {
    hue = red == value ? turned(green - blue, 0) : green == value ? turned(blue - red, 2) : turned(red - green, 4);
  }
  return {hue < 0 ? hue + 1 : hue, value > 0 ? range / value : 0, value};
}

// How much red, green and blue a pure colour has.
Pixel pureColor(double hue, Rounding round) {
  const auto distance = [&](double sixths) { return std::abs(round(round(hue * 6) - sixths)); };
  const auto unit = [&](double x) { return std::clamp(round(x), 0.0, 1.0); };
  return {unit(distance(3) - 1), unit(2 - distance(2)), unit(2 - distance(4))};
}

Pixel toRgb(const Pixel& pixel, Rounding round) {
  const auto [hue, saturation, value] = pixel;
  Pixel color = pureColor(hue, round);
  for (double& channel : color) channel = round(round(1 - saturation) + round(saturation * channel)) * value;
  return color;
}

template <Pixel (*Convert)(const Pixel&, Rounding)>
Tensor convertColors(const Tensor& images) {
  return mapPixels(images, 1, [&](const Pixel& pixel) { return Convert(pixel, {images.type()}); });
}

// The least and the greatest channel keep their values, whatever their signs.
Tensor adjustHue(const Tensor& images, double delta) {
  return mapPixels(images, 3, [&](const Pixel& pixel) {
    const auto [low, high] = std::ranges::minmax(pixel);
    const double hue = toHsv(pixel, {dtype::f64})[0] + delta;
    Pixel color = pureColor(hue - std::floor(hue), {dtype::f64});
    for (double& channel : color) channel = low + (high - low) * channel;
    return color;
  });
}

Tensor adjustSaturation(const Tensor& images, double scale) {
  return mapPixels(images, 3, [&](const Pixel& pixel) {
    Pixel hsv = toHsv(pixel, {dtype::f64});
    hsv[1] = std::clamp(hsv[1] * scale, 0.0, 1.0);
    return toRgb(hsv, {dtype::f64});
  });
}

// Scales the distance from the mean of each channel of each image.
Tensor adjustContrast(const Tensor& images, double factor) {
  math::requireRankAtLeast(images, 3, "the images");
  std::vector<double> values = toVector<double>(images);
  const int64_t channels = images.dim(-1);
  const int64_t pixels = images.dim(-3) * images.dim(-2);
  for (int64_t start = 0; start < images.size(); start += pixels * channels) {
    const std::span image = std::span(values).subspan(start, pixels * channels);
    std::vector<double> means(channels);
    for (size_t i = 0; i < image.size(); ++i) means[i % channels] += image[i];
    for (double& mean : means) mean /= static_cast<double>(pixels);
    for (size_t i = 0; i < image.size(); ++i)
      image[i] = (image[i] - means[i % channels]) * factor + means[i % channels];
  }
  return fromVector(images.type(), images.shape(), values);
}

}  // namespace

void addTfColors(Registry& ops) {
  constexpr OpTraits kImages{.types = kReal};
  ops.add("tf.AdjustContrastv2", adjustContrast, kImages, Fact::orderFree | Accuracy::tensor);
  ops.add("tf.AdjustHue", adjustHue, kImages, alongLast(1) | Accuracy::tensor);
  ops.add("tf.AdjustSaturation", adjustSaturation, kImages, alongLast(1) | Accuracy::tensor);
  ops.add("tf.HSVToRGB", convertColors<toRgb>, kImages, alongLast(1) | Accuracy::tensor);
  ops.add("tf.RGBToHSV", convertColors<toHsv>, kImages, alongLast(1) | Fact::ordering | Accuracy::one);
}

}  // namespace assay
