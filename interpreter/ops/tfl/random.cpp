// Random draws. Each op has its own Philox stream, which goes on from one execution to the next.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/random_bits.h"

namespace assay::tfl {
namespace {

using math::PhiloxStream;

class Generator {
 public:
  explicit Generator(OpView& op) : op_(op.op().impl()), seed_(op.attr("seed", 0)), seed2_(op.attr("seed2", 0)) {}

  PhiloxStream& stream(Context& context) const {
    auto& streams = context.state<Streams>().byOp;
    const PhiloxStream fresh(seeded() ? seed_ : context.options().seed, 0, seeded() ? seed2_ : streams.size());
    return streams.try_emplace(op_, fresh).first->second;
  }

  // Without a seed TFLite draws differently in every run.
  Tensor marked(Tensor draws) const {
    if (!seeded()) draws.markUnspecified();
    return draws;
  }

 private:
  struct Streams {
    std::map<const void*, PhiloxStream> byOp;
  };

  bool seeded() const { return seed_ != 0 || seed2_ != 0; }

  const void* op_;
  uint64_t seed_;
  uint64_t seed2_;
};

// In [0, 1), from as many low bits as a float has after its point.
float uniform(PhiloxStream& stream) { return std::ldexp(static_cast<float>(stream.nextWord() & 0x7FFFFF), -23); }

std::array<float, 2> uniformPair(PhiloxStream& stream) { return {uniform(stream), uniform(stream)}; }

// By the Box-Muller transform.
std::array<float, 2> normalPair(PhiloxStream& stream) {
  const double radius = std::sqrt(-2 * std::log(double{std::max(uniform(stream), 1e-7F)}));
  const double angle = static_cast<float>(2 * std::numbers::pi * uniform(stream));
  return {static_cast<float>(radius * std::sin(angle)), static_cast<float>(radius * std::cos(angle))};
}

template <std::array<float, 2> (*Draw)(PhiloxStream&)>
Kernel filled(OpView& op) {
  return [generator = Generator(op), type = op.resultType().element](Context& context, const Ints& shape) {
    PhiloxStream& stream = generator.stream(context);
    Tensor draws(dtype::f32, shape);
    std::array<float, 2> pair{};
    for (size_t count = 0; float& value : draws.mutableElements<float>()) {
      if (count % 2 == 0) pair = Draw(stream);
      value = pair[count++ % 2];
    }
    stream.skip(0);
    return generator.marked(convert(draws, type));
  };
}

// The running sums of a row's probabilities, not normalized. A logit that is not finite is never drawn.
std::vector<double> cumulativeWeights(std::span<const double> logits) {
  double greatest = -INFINITY;
  for (const double logit : logits) greatest = std::isfinite(logit) ? std::max(greatest, logit) : greatest;
  std::vector<double> sums;
  for (double sum = 0; const double logit : logits)
    sums.push_back(sum += std::isfinite(logit) ? std::exp(logit - greatest) : 0);
  return sums;
}

Kernel multinomial(OpView& op) {
  return [generator = Generator(op), type = op.resultType().element](Context& context, const Tensor& logits,
                                                                     int64_t count) {
    math::requireRank(logits, 2, "the logits");
    const int64_t classes = logits.dim(1);
    require(classes > 0, "there is no class to draw");
    Tensor draws(dtype::i64, {logits.dim(0), count});
    // The op's stream moves on by much more than the draws take.
    PhiloxStream stream = generator.stream(context);
    generator.stream(context).skip(logits.dim(0) * ((count + 3) / 4 * 4) * 512);
    const std::vector<double> values = toVector<double>(logits);
    for (int64_t row = 0; row < logits.dim(0); ++row) {
      const std::vector<double> sums = cumulativeWeights(std::span(values).subspan(row * classes, classes));
      for (int64_t& draw : draws.mutableElements<int64_t>().subspan(row * count, count)) {
        const uint32_t high = stream.nextWord() & 0xFFFFF;
        const double fraction = std::ldexp(static_cast<double>(math::joinWords(stream.nextWord(), high)), -52);
        draw = std::ranges::upper_bound(sums, fraction * sums.back()) - sums.begin();
      }
    }
    return generator.marked(convert(draws, type));
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflRandom(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.multinomial", multinomial, {.types = kReal});
  ops.add("tfl.random_standard_normal", filled<normalPair>);
  ops.add("tfl.random_uniform", filled<uniformPair>);
}

}  // namespace assay
