// The gamma, Poisson and binomial distributions, which are drawn in f64 from blocks that each sample has to itself.
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/random/distributions.h"
#include "interpreter/ops/tf/random/random_floats.h"

namespace assay::tf {
namespace {

using math::PhiloxStream;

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
    double product = uniform.next();
    while (product > least) {
      product *= uniform.next();
      ++count;
    }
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
    if (std::log(v * inverseAlpha / (a / (edge * edge) + b)) <= -rate + k * std::log(rate) - std::lgamma(k + 1))
      return k;
  }
}

// Sums geometric waiting times for small means, and otherwise follows Hörmann's "The generation of binomial random
// variates" (1993). `p` is at most one half.
double binomialSample(PhiloxStream stream, uint64_t number, double n, double p, bool smallMean) {
  stream.skip(number * (smallMean ? 42 : kBlocksPerSample));
  Backwards uniform(stream, nextUniformGroup<double>);
  if (smallMean) {
    int successes = -1;
    for (double trials = 0; trials <= n; ++successes) trials += std::ceil(std::log(uniform.next()) / std::log1p(-p));
    return successes;
  }
  const double spread = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * spread;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  const double mode = std::floor((n + 1) * p);
  const auto logWeight = [&](double k) {
    return k * std::log(p / (1 - p)) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
  };
  while (true) {
    const double u = uniform.next() - 0.5;
    const double v = uniform.next();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / edge + b) * u + (n * p + 0.5));
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    if (k < 0 || k > n) continue;
    if (std::log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b)) <= logWeight(k) - logWeight(mode)) return k;
  }
}

PhiloxStream ownBlocks(PhiloxStream stream, uint64_t number) {
  stream.skip(number * kBlocksPerSample);
  return stream;
}

// Calls `sample` with each sample's number and its parameters' position. Those of one parameter are numbered in a row.
template <class Sampler>
Tensor perParameter(const Shape& shape, const Shape& parameters, Sampler sample) {
  require(parameters.size() <= shape.size() && std::ranges::equal(parameters, std::span(shape).last(parameters.size())),
          "the shape ", shape, " must end in that of the parameters, ", parameters);
  Tensor result = Tensor::uninitialized(dtype::f64, shape);
  const int64_t count = elementCount(parameters);
  const std::span<double> out = result.mutableElements<double>();
  for (int64_t i = 0; i < result.size(); ++i)
    out[i] = sample(i % count * (result.size() / count) + i / count, i % count);
  return result;
}

}  // namespace

Tensor gammaSamples(PhiloxStream stream, const Shape& shape, const Tensor& alphas) {
  const auto sample = [&](uint64_t number, int64_t at) {
    return gammaSample(ownBlocks(stream, number), elementAt<double>(alphas, at));
  };
  return convert(perParameter(shape, alphas.shape(), sample), alphas.type());
}

Tensor poissonSamples(PhiloxStream stream, ElementType type, const Shape& shape, const Tensor& rates) {
  const auto sample = [&](uint64_t number, int64_t at) {
    return poissonSample(ownBlocks(stream, number), elementAt<double>(rates, at));
  };
  return convert(perParameter(shape, rates.shape(), sample), type);
}

Tensor binomialSamples(PhiloxStream stream, ElementType type, const Shape& shape, const Tensor& counts,
                       const Tensor& probabilities) {
  const Shape parameters = math::broadcastShape(counts.shape(), probabilities.shape());
  const std::vector<double> trials = toVector<double>(math::broadcastTo(counts, parameters));
  const std::vector<double> chances = toVector<double>(math::broadcastTo(probabilities, parameters));
  const auto sample = [&](uint64_t number, int64_t at) -> double {
    const double n = trials[at];
    const double p = chances[at];
    if (n <= 0 || p <= 0) return 0;
    if (p >= 1) return n;
    if (!std::isfinite(n + p)) return NAN;
    const double rarer = std::min(p, 1 - p);
    const double drawn =
        binomialSample(stream, number, n, rarer, elementAt<double>(fromScalar(counts.type(), n * rarer), 0) < 10);
    return rarer == p ? drawn : n - drawn;
  };
  return convert(perParameter(shape, parameters, sample), type);
}

}  // namespace assay::tf
