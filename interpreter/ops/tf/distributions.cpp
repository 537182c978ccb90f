#include "interpreter/ops/tf/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/value/convert.h"

namespace assay::tf {
namespace {

using math::PhiloxStream;

// The samples that one block yields.
template <Real T>
using Group = std::array<T, 16 / sizeof(T)>;

// The low bits of one word, or for f64 of two, become the fraction of a number in [0, 1).
template <Real T>
T nextFraction(PhiloxStream& stream, int bits = std::numeric_limits<T>::digits - 1) {
  uint64_t word = stream.nextWord();
  if constexpr (sizeof(T) == 8) word = word << 32 | stream.nextWord();
  const uint64_t limit = uint64_t{1} << bits;
  return static_cast<T>(word & (limit - 1)) / static_cast<T>(limit);
}

// Box and Muller's transform.
template <Real T>
std::array<T, 2> nextNormalPair(PhiloxStream& stream) {
  const T fraction = std::max(nextFraction<T>(stream), static_cast<T>(1e-7));
  const auto angle = static_cast<T>(2 * std::numbers::pi * nextFraction<T>(stream));
  const T radius = std::sqrt(-2 * static_cast<T>(std::log(double{fraction})));
  return {static_cast<T>(std::sin(double{angle})) * radius, static_cast<T>(std::cos(double{angle})) * radius};
}

template <Real T>
Group<T> nextUniformGroup(PhiloxStream& stream) {
  Group<T> group;
  for (T& sample : group) sample = nextFraction<T>(stream);
  return group;
}

template <Real T>
Group<T> nextNormalGroup(PhiloxStream& stream) {
  Group<T> group;
  for (size_t i = 0; i < group.size(); i += 2) std::ranges::copy(nextNormalPair<T>(stream), &group[i]);
  return group;
}

// Hands out each group's samples from its last to its first.
class Backwards {
 public:
  Backwards(PhiloxStream& stream, Group<double> (*nextGroup)(PhiloxStream&)) : stream_(stream), nextGroup_(nextGroup) {}

  double next() {
    if (left_ == 0) {
      group_ = nextGroup_(stream_);
      left_ = group_.size();
    }
    return group_[--left_];
  }

 private:
  PhiloxStream& stream_;
  Group<double> (*nextGroup_)(PhiloxStream&);
  Group<double> group_{};
  size_t left_ = 0;
};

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

// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
double gammaSample(PhiloxStream stream, double alpha) {
  Backwards uniform(stream, nextUniformGroup<double>);
  Backwards normal(stream, nextNormalGroup<double>);
  if (std::abs(alpha - 1) < std::numeric_limits<double>::epsilon()) return -std::log(1 - uniform.next());
  if (!(alpha > -2.0 / 3) || std::isinf(alpha)) return alpha > 0 ? alpha : NAN;
  const double d = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3);
  const double c = 1.0 / 3 / std::sqrt(d);
  while (true) {
    const double x = normal.next();
    const double root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = uniform.next();
    if (u < 1 - 0.0331 * (x * x) * (x * x) || std::log(u) < 0.5 * x * x + d * (1 - v + std::log(v))) {
      return alpha < 1 ? d * v * std::pow(uniform.next(), 1 / alpha) : d * v;
    }
  }
}

// Knuth's product of uniform numbers for small rates, and otherwise Hörmann's "The transformed rejection method for
// generating Poisson random variables" (1993).
double poissonSample(PhiloxStream stream, double rate) {
  Backwards uniform(stream, nextUniformGroup<double>);
  if (!std::isfinite(rate)) return std::max(rate, 0.0);
  if (rate < 10) {
    const double least = std::exp(-rate);
    int count = 0;
    for (double product = uniform.next(); product > least; product *= uniform.next()) ++count;
    return count;
  }
  const double b = 0.931 + 2.53 * std::sqrt(rate);
  const double a = -0.059 + 0.02483 * b;
  const double inverseAlpha = 1.1239 + 1.1328 / (b - 3.4);
  while (true) {
    const double u = uniform.next() - 0.5;
    const double v = uniform.next();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / edge + b) * u + rate + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0 || (edge < 0.013 && v > edge)) continue;
    if (std::log(v * inverseAlpha / (a / (edge * edge) + b)) <= -rate + k * std::log(rate) - std::lgamma(k + 1)) return k;
  }
}

// Every sample has blocks of its own, and those of one parameter are neighbours in the stream.
template <class Sampler>
Tensor perParameter(const PhiloxStream& stream, const Shape& shape, const Tensor& parameters, Sampler sample) {
  require(parameters.rank() <= std::ssize(shape) &&
              std::ranges::equal(parameters.shape(), std::span(shape).last(parameters.rank())),
          "the shape ", shape, " must end in that of ", parameters);
  Tensor result = Tensor::uninitialized(dtype::f64, shape);
  const std::vector<double> values = toVector<double>(parameters);
  const std::span<double> out = result.mutableElements<double>();
  for (size_t i = 0; i < out.size(); ++i) {
    PhiloxStream own = stream;
    own.skip(kBlocksPerSample * (i % values.size() * (out.size() / values.size()) + i / values.size()));
    out[i] = sample(own, values[i % values.size()]);
  }
  return result;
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

Tensor gammaSamples(PhiloxStream stream, const Shape& shape, const Tensor& alphas) {
  return convert(perParameter(stream, shape, alphas, gammaSample), alphas.type());
}

Tensor poissonSamples(PhiloxStream stream, ElementType type, const Shape& shape, const Tensor& rates) {
  return convert(perParameter(stream, shape, rates, poissonSample), type);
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
