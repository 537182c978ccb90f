// Random ops. Each distribution is drawn from a seed operand, from a key and a counter, from a stream that belongs to
// the op, or from one whose state is in a variable.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/operands.h"
#include "interpreter/ops/tf/random/distributions.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

using math::PhiloxStream;
using tf::kBlocksPerSample;

constexpr int32_t kPhilox = 1;
constexpr int32_t kThreeFry = 2;
constexpr int32_t kAutomatic = 3;

void requirePhilox(int64_t algorithm) {
  if (algorithm == kThreeFry) unsupported("only XLA draws with ThreeFry, and from streams of its own");
  require(algorithm == kPhilox || algorithm == kAutomatic, "unknown algorithm ", algorithm);
}

Shape shapeOperand(const Tensor& shape) { return tf::integerVector(shape, "the shape"); }

// One block under a fixed key spreads the seed over the key and the upper half of the counter.
PhiloxStream fromSeed(const Tensor& seed) {
  require(seed.shape() == Shape{2}, "the seed must have 2 elements, got ", seed);
  const Ints halves = integers(seed);
  const math::Words4 block = PhiloxStream(0x02461E293EC8F720, halves[0], halves[1]).nextBlock();
  return {math::joinWords(block[0], block[1]), 0, math::joinWords(block[2], block[3])};
}

PhiloxStream fromKey(const Tensor& key, const Tensor& counter, int64_t algorithm) {
  require(key.shape() == Shape{1}, "the key must have 1 element, got ", key);
  math::requireRank(counter, 1, "the counter");
  requirePhilox(algorithm);
  return {elementAt<uint64_t>(key, 0), elementAt<uint64_t>(counter, 0), elementAt<uint64_t>(counter, 1)};
}

// Takes blocks from the stream whose counter and key are a variable's first three elements.
PhiloxStream fromVariable(const Tensor& handle, int64_t algorithm, uint64_t samples) {
  requirePhilox(algorithm);
  Tensor state = readVariable(handle);
  require(state.type() == dtype::i64 && state.rank() == 1 && state.size() >= 3,
          "a generator's state must be a vector of 3 or more i64, got ", state);
  const std::span<int64_t> words = state.mutableElements<int64_t>();
  const PhiloxStream taken(words[2], words[0], words[1]);
  PhiloxStream rest = taken;
  rest.skip(samples * kBlocksPerSample);
  words[0] = static_cast<int64_t>(rest.counterLow());
  words[1] = static_cast<int64_t>(rest.counterHigh());
  writeVariable(handle, std::move(state));
  return taken;
}

// The stream that an op goes on drawing from each time that it runs. Two seeds of zero ask for an unspecified one.
class OwnStream {
 public:
  explicit OwnStream(OpView& op) : op_(op.op().impl()), seed_(op.attr("seed", 0)), seed2_(op.attr("seed2", 0)) {}

  template <class Draw>
  Tensor draw(Context& context, uint64_t blocks, Draw samples) const {
    auto& streams = context.state<Streams>().byOp;
    const bool seeded = seed_ != 0 || seed2_ != 0;
    const PhiloxStream first =
        seeded ? PhiloxStream(seed_, 0, seed2_) : PhiloxStream(context.options().seed, 0, ~streams.size());
    PhiloxStream& stream = streams.try_emplace(op_, first).first->second;
    Tensor result = samples(stream);
    stream.skip(blocks);
    if (!seeded) result.markUnspecified();
    return result;
  }

 private:
  struct Streams {
    std::unordered_map<const void*, PhiloxStream> byOp;
  };

  const void* op_;
  uint64_t seed_;
  uint64_t seed2_;
};

uint64_t blocksFor(const Shape& shape) { return elementCount(shape) * kBlocksPerSample; }

using Distribution = Tensor (*)(PhiloxStream, ElementType, const Shape&);

template <Distribution Samples>
Kernel withSeed(OpView& op) {
  return [type = op.resultType().element](const Tensor& shape, const Tensor& seed) {
    return Samples(fromSeed(seed), type, shapeOperand(shape));
  };
}

template <Distribution Samples>
Kernel withKey(OpView& op) {
  return [type = op.resultType().element](const Tensor& shape, const Tensor& key, const Tensor& counter,
                                          int64_t algorithm) {
    return Samples(fromKey(key, counter, algorithm), type, shapeOperand(shape));
  };
}

template <Distribution Samples>
Kernel withOwnStream(OpView& op) {
  return [type = op.resultType().element, own = OwnStream(op)](Context& context, const Tensor& dimensions) {
    const Shape shape = shapeOperand(dimensions);
    return own.draw(context, blocksFor(shape), [&](PhiloxStream stream) { return Samples(stream, type, shape); });
  };
}

template <Distribution Samples>
Kernel withVariable(OpView& op) {
  return [type = op.resultType().element](const Tensor& handle, int64_t algorithm, const Ints& shape) {
    return Samples(fromVariable(handle, algorithm, elementCount(shape)), type, shape);
  };
}

Tensor integersWithSeed(const Tensor& shape, const Tensor& seed, const Tensor& low, const Tensor& high) {
  return tf::uniformIntegers(fromSeed(seed), shapeOperand(shape), low, high);
}

Tensor integersWithKey(const Tensor& shape, const Tensor& key, const Tensor& counter, int64_t algorithm,
                       const Tensor& low, const Tensor& high) {
  return tf::uniformIntegers(fromKey(key, counter, algorithm), shapeOperand(shape), low, high);
}

Kernel integersWithOwnStream(OpView& op) {
  return [own = OwnStream(op)](Context& context, const Tensor& dimensions, const Tensor& low, const Tensor& high) {
    const Shape shape = shapeOperand(dimensions);
    return own.draw(context, blocksFor(shape),
                    [&](PhiloxStream stream) { return tf::uniformIntegers(stream, shape, low, high); });
  };
}

Tensor integersWithVariable(const Tensor& handle, int64_t algorithm, const Ints& shape, const Tensor& low,
                            const Tensor& high) {
  return tf::uniformIntegers(fromVariable(handle, algorithm, elementCount(shape)), shape, low, high);
}

// Above some cost the engine deals rows out to threads, and the stream then depends on how many it has.
Tensor markedIfThreaded(Tensor samples, int64_t rows, double costPerRow) {
  if (rows > 1 && static_cast<double>(rows) * costPerRow > 100'000) samples.markUnspecified();
  return samples;
}

Tensor categorical(PhiloxStream stream, ElementType type, const Tensor& logits, int64_t count) {
  Tensor samples = tf::categoricalSamples(stream, type, logits, count);
  const auto classes = static_cast<double>(logits.dim(1));
  return markedIfThreaded(std::move(samples), logits.dim(0),
                          50 * (static_cast<double>(count) * std::log2(classes) + classes));
}

Kernel categoricalWithSeed(OpView& op) {
  return [type = op.resultType().element](const Tensor& logits, int64_t count, const Tensor& seed) {
    return categorical(fromSeed(seed), type, logits, count);
  };
}

Kernel categoricalWithOwnStream(OpView& op) {
  return [type = op.resultType().element, own = OwnStream(op)](Context& context, const Tensor& logits, int64_t count) {
    return own.draw(context, blocksFor({logits.dim(0), (count + 3) / 4 * 4, 2}),
                    [&](PhiloxStream stream) { return categorical(stream, type, logits, count); });
  };
}

// The first axis counts the sets of parameters, unless each of those is a single number.
Kernel boundedNormal(OpView& op) {
  return [own = OwnStream(op)](Context& context, const Tensor& dimensions, const Tensor& means,
                               const Tensor& deviations, const Tensor& lows, const Tensor& highs) {
    const Shape shape = shapeOperand(dimensions);
    require(!shape.empty(), "the shape must have a dimension");
    bool single = true;
    for (const Tensor* parameter : {&means, &deviations, &lows, &highs}) {
      require(parameter->rank() <= 1 && (parameter->size() == 1 || parameter->size() == shape[0]),
              "a parameter must have 1 or ", shape[0], " elements, got ", *parameter);
      single = single && parameter->size() == 1;
    }
    const int64_t batchSize = single ? 100 : elementCount(std::span(shape).subspan(1));
    const int64_t batches = single ? (elementCount(shape) + 99) / 100 : shape[0];
    return own.draw(context, batches * 2000 * (batchSize + 3) / 4, [&](PhiloxStream stream) {
      return markedIfThreaded(tf::boundedNormalSamples(stream, shape, batchSize, {means, deviations, lows, highs}),
                              batches, 200 * static_cast<double>(batchSize));
    });
  };
}

// The stateful ops append the parameters' shape to the one given.
Shape shapeOver(const Tensor& dimensions, const Tensor& parameters) {
  Shape shape = shapeOperand(dimensions);
  shape.insert(shape.end(), parameters.shape().begin(), parameters.shape().end());
  return shape;
}

Kernel gammaWithOwnStream(OpView& op) {
  return [own = OwnStream(op)](Context& context, const Tensor& dimensions, const Tensor& alphas) {
    const Shape shape = shapeOver(dimensions, alphas);
    return own.draw(context, blocksFor(shape),
                    [&](PhiloxStream stream) { return tf::gammaSamples(stream, shape, alphas); });
  };
}

Tensor gammaWithSeed(const Tensor& shape, const Tensor& seed, const Tensor& alphas) {
  return tf::gammaSamples(fromSeed(seed), shapeOperand(shape), alphas);
}

Tensor gammaWithKey(const Tensor& shape, const Tensor& key, const Tensor& counter, int64_t algorithm,
                    const Tensor& alphas) {
  return tf::gammaSamples(fromKey(key, counter, algorithm), shapeOperand(shape), alphas);
}

Kernel poissonWithOwnStream(OpView& op) {
  return [type = op.resultType().element, own = OwnStream(op)](Context& context, const Tensor& dimensions,
                                                               const Tensor& rates) {
    const Shape shape = shapeOver(dimensions, rates);
    return own.draw(context, blocksFor(shape),
                    [&](PhiloxStream stream) { return tf::poissonSamples(stream, type, shape, rates); });
  };
}

Kernel poissonWithSeed(OpView& op) {
  return [type = op.resultType().element](const Tensor& shape, const Tensor& seed, const Tensor& rates) {
    return tf::poissonSamples(fromSeed(seed), type, shapeOperand(shape), rates);
  };
}

Kernel binomialWithSeed(OpView& op) {
  return [type = op.resultType().element](const Tensor& shape, const Tensor& seed, const Tensor& counts,
                                          const Tensor& probabilities) {
    return tf::binomialSamples(fromSeed(seed), type, shapeOperand(shape), counts, probabilities);
  };
}

Kernel shuffleWithOwnStream(OpView& op) {
  return [own = OwnStream(op)](Context& context, const Tensor& x) {
    if (x.size() <= 1 || x.dim(0) == 1) return x;
    return own.draw(context, (x.dim(0) + 2) / 4, [&](PhiloxStream stream) { return tf::shuffled(stream, x); });
  };
}

Tensor shuffleWithKey(const Tensor& x, const Tensor& key, const Tensor& counter, int64_t algorithm) {
  return tf::shuffled(fromKey(key, counter, algorithm), x);
}

Tensor algorithm() { return Tensor::scalar(kPhilox); }

Tensors keyAndCounter(const Tensor& seed) {
  const PhiloxStream stream = fromSeed(seed);
  return {fromVector(dtype::u64, std::vector{stream.key()}),
          fromVector(dtype::u64, std::vector{stream.counterLow(), stream.counterHigh()})};
}

Tensors keyCounterAndAlgorithm(const Tensor& seed) {
  Tensors results = keyAndCounter(seed);
  results.push_back(algorithm());
  return results;
}

Tensor readAndSkip(const Tensor& handle, int64_t algorithm, const Tensor& delta) {
  math::requireRank(delta, 0, "the number of samples to skip");
  const PhiloxStream stream = fromVariable(handle, algorithm, elementAt<uint64_t>(delta, 0));
  return fromVector(dtype::i64, std::vector{stream.counterLow(), stream.counterHigh(), stream.key()});
}

void skip(const Tensor& handle, int64_t algorithm, const Tensor& delta) { readAndSkip(handle, algorithm, delta); }

}  // namespace

void addTfRandom(Registry& ops) {
  const Registry::Shared all(ops, Fact::random);
  constexpr OpTraits kRealParameters{.types = kReal, .typedOperand = 1};
  ops.add("tf.Multinomial", categoricalWithOwnStream, {.types = kInteger | kReal});
  ops.add("tf.ParameterizedTruncatedNormal", boundedNormal, kRealParameters);
  ops.add("tf.RandomGamma", gammaWithOwnStream, kRealParameters);
  ops.add("tf.RandomPoissonV2", poissonWithOwnStream, {.types = kSigned | kReal, .typedOperand = 1});
  ops.add("tf.RandomShuffle", shuffleWithOwnStream);
  ops.add("tf.RandomStandardNormal", withOwnStream<tf::normalSamples>);
  ops.add("tf.RandomUniform", withOwnStream<tf::uniformSamples>);
  ops.add("tf.RandomUniformInt", integersWithOwnStream);
  ops.add("tf.RngReadAndSkip", readAndSkip, Fact::variable | Fact::writes);
  ops.add("tf.RngSkip", skip, Fact::variable | Fact::writes);
  ops.add("tf.StatefulStandardNormalV2", withVariable<tf::normalSamples>, Fact::variable | Fact::writes);
  ops.add("tf.StatefulTruncatedNormal", withVariable<tf::truncatedNormalSamples>, Fact::variable | Fact::writes);
  ops.add("tf.StatefulUniform", withVariable<tf::uniformSamples>, Fact::variable | Fact::writes);
  ops.add("tf.StatefulUniformFullInt", withVariable<tf::uniformSamples>, Fact::variable | Fact::writes);
  ops.add("tf.StatefulUniformInt", integersWithVariable, Fact::variable | Fact::writes);
  ops.add("tf.StatelessMultinomial", categoricalWithSeed, {.types = kInteger | kReal});
  ops.add("tf.StatelessRandomBinomial", binomialWithSeed, {.types = kSigned | kReal, .typedOperand = 2});
  ops.add("tf.StatelessRandomGammaV2", gammaWithSeed, {.types = kReal, .typedOperand = 2});
  ops.add("tf.StatelessRandomGammaV3", gammaWithKey, {.types = kReal, .typedOperand = 4});
  ops.add("tf.StatelessRandomGetAlg", algorithm);
  ops.add("tf.StatelessRandomGetKeyCounter", keyAndCounter);
  ops.add("tf.StatelessRandomGetKeyCounterAlg", keyCounterAndAlgorithm);
  ops.add("tf.StatelessRandomNormal", withSeed<tf::normalSamples>);
  ops.add("tf.StatelessRandomNormalV2", withKey<tf::normalSamples>);
  ops.add("tf.StatelessRandomPoisson", poissonWithSeed, {.types = kSigned | kReal, .typedOperand = 2});
  ops.add("tf.StatelessRandomUniform", withSeed<tf::uniformSamples>);
  ops.add("tf.StatelessRandomUniformFullInt", withSeed<tf::uniformSamples>);
  ops.add("tf.StatelessRandomUniformFullIntV2", withKey<tf::uniformSamples>);
  ops.add("tf.StatelessRandomUniformInt", integersWithSeed);
  ops.add("tf.StatelessRandomUniformIntV2", integersWithKey);
  ops.add("tf.StatelessRandomUniformV2", withKey<tf::uniformSamples>);
  ops.add("tf.StatelessShuffle", shuffleWithKey);
  ops.add("tf.StatelessTruncatedNormal", withSeed<tf::truncatedNormalSamples>);
  ops.add("tf.StatelessTruncatedNormalV2", withKey<tf::truncatedNormalSamples>);
  ops.add("tf.TruncatedNormal", withOwnStream<tf::truncatedNormalSamples>);
}

}  // namespace assay
