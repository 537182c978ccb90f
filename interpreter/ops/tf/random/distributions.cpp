#include "interpreter/ops/tf/random/distributions.h"

#include <algorithm>
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/random/random_floats.h"

namespace assay::tf {
namespace {

using math::PhiloxStream;

// `fill` receives the elements as float or double.
template <class Fill>
Tensor floatSamples(ElementType type, const Shape& shape, Fill fill) {
  return withComputeType<kReal>(type, [&]<class T>() {
    Tensor result = Tensor::uninitialized(elementTypeOf<T>(), shape);
    fill(result.mutableElements<T>());
    return convert(result, type);
  });
}

// offset + bits % range, or just the bits for a range of 0.
Tensor integerSamples(PhiloxStream stream, ElementType type, const Shape& shape, uint64_t offset, uint64_t range) {
  verify(type.is(kInteger) && type.bits() >= 32, "cannot draw elements of type ", type);
  Tensor result = Tensor::uninitialized(dtype::u64, shape);
  for (uint64_t& sample : result.mutableElements<uint64_t>()) {
    sample = stream.nextWord();
    if (type.bits() == 64) sample |= uint64_t{stream.nextWord()} << 32;
    if (range != 0) sample = offset + sample % range;
  }
  return convert(result, type);
}

// Robert's rejection samplers ("Simulation of truncated normal variables", 1995) for a standard normal variable in
// [low, high], where high is not negative. What is left of the last block is dropped.
template <Real T>
void fillBetween(PhiloxStream& stream, std::span<T> samples, T low, T high) {
  constexpr int kMostRejections = 1000;
  size_t count = 0;
  int rejections = 0;
  const auto offer = [&](T sample, bool accepted) {
    if (count == samples.size()) return;
    if (accepted) samples[count++] = sample;
    rejections = accepted ? 0 : rejections + 1;
    require(rejections <= kMostRejections, "found no sample between the bounds");
  };
  const auto exp = [](double x) { return static_cast<T>(std::exp(x)); };
  const T root = std::sqrt(low * low + 4);
  const bool holdsBulk = (low < T(-1.3) && high >= 0) || (high > T(1.3) && low <= 0);
  const bool narrow = high - low < 2 * exp(T(0.5) + low * (low - root) / 4) / (low + root);
  while (count < samples.size()) {
    const Group<T> group = holdsBulk ? nextNormalGroup<T>(stream) : nextUniformGroup<T>(stream);
    if (holdsBulk) {
      for (const T z : group) offer(z, z >= low && z <= high);
    } else if (narrow) {
      for (const T fraction : group) {
        const T z = fraction * (high - low) + low;
        offer(z, nextFraction<T>(stream) <= exp(((low < 0 ? 0 : low * low) - z * z) / 2));
      }
    } else {
      const T rate = (low + root) / 2;
      for (size_t i = 0; i < group.size(); i += 2) {
        const T z = -static_cast<T>(std::log(double{group[i]})) / rate + low;
        offer(z, group[i + 1] <= exp(-(rate - z) * (rate - z) / 2) && z < high);
      }
    }
  }
}

}  // namespace

Tensor uniformSamples(PhiloxStream stream, ElementType type, const Shape& shape) {
  if (type.is(kInteger)) return integerSamples(stream, type, shape, 0, 0);
  return floatSamples(type, shape, [&]<class T>(std::span<T> samples) {
    const int bits = type.precision() - 1;
    for (T& sample : samples) sample = nextFraction<T>(stream, bits);
  });
}

Tensor uniformIntegers(PhiloxStream stream, const Shape& shape, const Tensor& low, const Tensor& high) {
  math::verifySameType(low, high);
  const int64_t first = scalarInteger(low);
  const int64_t end = scalarInteger(high);
  require(first < end || elementCount(shape) == 0, "there is no integer in [", first, ", ", end, ")");
  return integerSamples(stream, low.type(), shape, first, end - first);
}

Tensor normalSamples(PhiloxStream stream, ElementType type, const Shape& shape) {
  return floatSamples(type, shape, [&]<class T>(std::span<T> samples) {
    std::array<T, 2> pair{};
    for (size_t i = 0; i < samples.size(); ++i) {
      if (i % 2 == 0) pair = nextNormalPair<T>(stream);
      samples[i] = pair[i % 2];
    }
  });
}

Tensor truncatedNormalSamples(PhiloxStream stream, ElementType type, const Shape& shape) {
  return floatSamples(type, shape, [&]<class T>(std::span<T> samples) {
    constexpr size_t kGroupSize = std::tuple_size_v<Group<T>>;
    for (size_t start = 0; start < samples.size(); start += kGroupSize) {
      // Here the reserve is counted in words.
      PhiloxStream own = stream;
      own.skip(start * kBlocksPerSample / 4);
      const size_t end = std::min(start + kGroupSize, samples.size());
      for (size_t i = start; i < end;) {
        for (const T sample : nextNormalPair<T>(own)) {
          if (std::abs(sample) < 2 && i < end) samples[i++] = sample;
        }
      }
    }
  });
}

Tensor boundedNormalSamples(PhiloxStream stream, const Shape& shape, int64_t batchSize, const NormalBounds& bounds) {
  return floatSamples(bounds.means.type(), shape, [&]<class T>(std::span<T> samples) {
    for (int64_t start = 0; start < std::ssize(samples); start += batchSize) {
      const auto parameter = [&](const Tensor& x) { return elementAt<T>(x, x.size() == 1 ? 0 : start / batchSize); };
      const T mean = parameter(bounds.means);
      T deviation = parameter(bounds.deviations);
      T low = parameter(bounds.lows);
      T high = parameter(bounds.highs);
      require(deviation > 0 && low < high && (std::isfinite(low) || std::isfinite(high)),
              "cannot draw with the deviation ", deviation, " between ", low, " and ", high);
      if (std::isinf(low) || high < mean) {
        std::swap(low, high);
        deviation = -deviation;
      }
      const std::span<T> batch = samples.subspan(start, std::min(batchSize, std::ssize(samples) - start));
      fillBetween(stream, batch, (low - mean) / deviation, (high - mean) / deviation);
      for (T& sample : batch) sample = sample * deviation + mean;
    }
  });
}

// A logit that is not finite has no weight.
Tensor categoricalSamples(PhiloxStream stream, ElementType type, const Tensor& logits, int64_t count) {
  math::requireRank(logits, 2, "the logits");
  const int64_t classes = logits.dim(1);
  require(classes > 0, "the logits ", logits, " have no class");
  Tensor result = Tensor::uninitialized(dtype::i64, {logits.dim(0), count});
  std::vector<double> values = toVector<double>(logits);
  std::ranges::replace_if(values, [](double logit) { return !std::isfinite(logit); }, -HUGE_VAL);
  for (int64_t row = 0; row < logits.dim(0); ++row) {
    const std::span<double> cumulative = std::span(values).subspan(row * classes, classes);
    const double greatest = std::max(std::ranges::max(cumulative), std::numeric_limits<double>::lowest());
    double total = 0;
    for (double& value : cumulative) value = total += std::exp(value - greatest);
    for (int64_t& sample : result.mutableElements<int64_t>().subspan(row * count, count)) {
      sample = std::ranges::upper_bound(cumulative, nextFraction<double>(stream) * total) - cumulative.begin();
    }
  }
  return convert(result, type);
}

Tensor shuffled(PhiloxStream stream, const Tensor& x) {
  if (x.size() <= 1) return x;
  Ints order = math::sequence(x.dim(0));
  for (size_t i = 0; i + 1 < order.size(); ++i) std::swap(order[i], order[i + stream.nextWord() % (order.size() - i)]);
  return math::takeAlong(x, 0, order);
}

}  // namespace assay::tf
