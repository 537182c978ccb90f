#include "harness/diff/jitter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "interpreter/math/movement.h"
#include "interpreter/math/sweep.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// The smallest floats have no bits to spare; the wide mode speaks for them.
int droppedBits(int precision) { return precision >= 24 ? 3 : precision >= 8 ? 1 : 0; }

// To whole steps of the bits of a double.
struct Rounding {
  Rounding(ElementType type, uint64_t seed, int keptBits) : largest(type.largestFinite()) {
    Random random(seed / 2);
    factor = random.bits() | 1;
    offset = random.bits() + (seed << 63);
    const int most = type.precision() - droppedBits(type.precision());
    step = uint64_t{1} << (dtype::f64.precision() - (keptBits > 0 ? std::min(keptBits, most) : most));
  }

  // A multiply-add-shift hash of its size.
  bool goesUp(double value) const { return (std::bit_cast<uint64_t>(std::abs(value)) * factor + offset) >> 63 != 0; }

  double operator()(double value) const {
    const auto bits = std::bit_cast<uint64_t>(std::abs(value));
    const uint64_t rest = bits & (step - 1);
    const auto rounded = std::bit_cast<double>(bits - rest + (goesUp(value) ? step : 0));
    const double moved = std::copysign(rounded < largest ? rounded : largest, value);
    return rest != 0 && std::isfinite(value) ? moved : value;
  }

  double largest;
  uint64_t factor;
  uint64_t offset;
  uint64_t step;
};

// Sets each part of a tensor like the first to what `make` gives for the parts of all of them at its position.
template <class Make, class... Others>
Tensor fromParts(Make make, const Tensor& x, const Others&... others) {
  const bool isDouble = x.type().component() == dtype::f64 || ((others.type() == dtype::f64) || ...);
  const ElementType type = x.type().is(kComplex) ? x.type() : isDouble ? dtype::f64 : dtype::f32;
  Tensor result = Tensor::uninitialized(type, x.shape());
  const auto fill = [&]<class T>(T* target, const auto&... sources) {
    math::fillWith(target, result.byteSize() / sizeof(T),
                   [make, ... parts = static_cast<const T*>(sources.data())](size_t at) { return make(parts[at]...); });
  };
  if (isDouble) {
    fill(static_cast<double*>(result.mutableData()), convert(x, type), convert(others, type)...);
  } else {
    fill(static_cast<float*>(result.mutableData()), convert(x, type), convert(others, type)...);
  }
  return convert(result, x.type());
}

}  // namespace

Tensor jitterFloats(const Tensor& x, uint64_t seed, int keptBits) {
  if (droppedBits(x.type().precision()) == 0) return x;
  Tensor jittered = fromParts(Rounding(x.type(), seed, keptBits), x);
  copyMarks(x, jittered);
  return jittered;
}

Tensor jitterSum(const Tensor& sum, const Tensor& x, const Tensor& y, uint64_t seed) {
  if (droppedBits(sum.type().precision()) == 0) return sum;
  const Rounding rounding(sum.type(), seed, 0);
  const double unit = std::ldexp(2.0, -sum.type().precision());
  const auto jittered = [=](double total, double first, double second) __attribute__((always_inline)) {
    const bool isFirstLarger = std::abs(first) > std::abs(second);
    const double small = std::abs(isFirstLarger ? second : first);
    const double large = std::abs(isFirstLarger ? first : second);
    // Taking the larger term from a sum is exact, and so gives back the smaller one unless the sum was rounded.
    const bool hasRoom = std::abs(total) * (1 + unit) < rounding.largest;
    const bool wasRounded = hasRoom && std::abs(std::abs(total) - large) != small;
    const double value = rounding(total);
    return wasRounded && value == total ? value * (1 + (rounding.goesUp(total) ? unit : -unit)) : value;
  };
  return fromParts(jittered, sum, math::broadcastTo(x, sum.shape()), math::broadcastTo(y, sum.shape()));
}

Tensor jitterFunction(const Tensor& result, const Tensor& operand, uint64_t seed) {
  if (droppedBits(result.type().precision()) == 0) return result;
  const Rounding rounding(result.type(), seed, 0);
  // Inward, so that it stays in the function's range, and far enough to outlast the jitter of 1 / (1 + it).
  const int precision = result.type().precision();
  const double shrunk = 1 - std::ldexp(4.0, droppedBits(precision) - precision);
  const auto jittered = [=](double value, double x) __attribute__((always_inline)) {
    const double size = std::abs(value);
    const bool wasRounded = (size == 0.5 || size == 1 || size == 2) && x != 0 && std::abs(x) != 1 && std::isfinite(x);
    return wasRounded && !rounding.goesUp(x) ? value * shrunk : rounding(value);
  };
  Tensor moved = fromParts(jittered, result, operand);
  copyMarks(result, moved);
  return moved;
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
