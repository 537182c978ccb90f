#include "harness/diff/jitter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "interpreter/math/movement.h"

namespace assay {
namespace {

// The smallest floats have no bits to spare; the wide mode speaks for them.
int droppedBits(int precision) { return precision >= 24 ? 3 : precision >= 8 ? 1 : 0; }

bool goesUp(double value, uint64_t seed) {
  return ((Random(Random(seed / 2).bits() ^ std::bit_cast<uint64_t>(std::abs(value))).bits() ^ seed) & 1) != 0;
}

}  // namespace

Tensor jitterFloats(const Tensor& x, uint64_t seed, int keptBits) {
  const int precision = x.type().precision();
  if (droppedBits(precision) == 0) return x;
  const int kept = std::min(keptBits > 0 ? keptBits : precision, precision - droppedBits(precision));
  const uint64_t step = uint64_t{1} << (dtype::f64.precision() - kept);
  const double largest = x.type().largestFinite();
  return changeParts(x, [&](double value) {
    const auto bits = std::bit_cast<uint64_t>(std::abs(value));
    const uint64_t rest = bits & (step - 1);
    if (rest == 0 || !std::isfinite(value)) return value;
    const uint64_t rounded = bits - rest + static_cast<uint64_t>(goesUp(value, seed)) * step;
    return std::copysign(std::min(std::bit_cast<double>(rounded), largest), value);
  });
}

Tensor jitterSum(const Tensor& sum, const Tensor& x, const Tensor& y, uint64_t seed) {
  Tensor jittered = jitterFloats(sum, seed);
  if (droppedBits(sum.type().precision()) == 0) return jittered;
  const double unit = std::ldexp(2.0, -sum.type().precision());
  const double largest = sum.type().largestFinite();
  const std::vector<double> sums = toVector<double>(sum);
  const std::vector<double> xs = toVector<double>(math::broadcastTo(x, sum.shape()));
  const std::vector<double> ys = toVector<double>(math::broadcastTo(y, sum.shape()));
  std::vector<double> values = toVector<double>(jittered);
  for (size_t i = 0; i < values.size(); ++i) {
    // Taking the larger term from a sum is exact, and so gives back the smaller one unless the sum was rounded.
    const auto [small, large] = std::minmax({std::abs(xs[i]), std::abs(ys[i])});
    const bool hasRoom = std::abs(sums[i]) * (1 + unit) < largest;
    const bool rounded = hasRoom && std::abs(std::abs(sums[i]) - large) != small;
    if (rounded && values[i] == sums[i]) values[i] *= 1 + (goesUp(sums[i], seed) ? unit : -unit);
  }
  return fromVector(sum.type(), sum.shape(), values);
}

Tensor loosenFloats(const Tensor& x, Random& random, bool mirrored) {
  const int precision = x.type().precision();
  if (droppedBits(precision) == 0) return x;
  const double most = std::ldexp(mirrored ? -2.0 : 2.0, droppedBits(precision) - precision);
  return changeParts(x, [&](double value) { return value * (1 + most * (2 * random.unit() - 1)); });
}

Tensor jitterQuantized(const Tensor& x, Random& random) {
  const Quantization& quantization = x.type().quantization();
  Ints levels = toVector<int64_t>(x);
  for (int64_t& level : levels)
    level = std::clamp<int64_t>(level + random.pick({-1, 0, 0, 1}), quantization.min, quantization.max);
  return fromVector(x.type(), x.shape(), levels);
}

Tensor jitterActivations(const Tensor& x, Random& random) {
  std::vector<double> values = toVector<double>(x);
  double step = 0;
  for (const double value : values) step = std::max(step, std::abs(value) / INT8_MAX);
  for (double& value : values) value += step * (2 * random.unit() - 1);
  return fromVector(x.type(), x.shape(), values);
}

}  // namespace assay
