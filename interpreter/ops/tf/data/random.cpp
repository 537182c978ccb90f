// Datasets that draw random numbers, from TensorFlow's own streams. Two seeds of zero ask for unspecified ones.
#include <deque>

#include "interpreter/math/random_bits.h"
#include "interpreter/ops/tf/data/kernel.h"

namespace assay {
namespace {

// Gives each pass over a dataset its stream: always the same one, or else one whose seeds it draws.
class SeedGenerator : public Object {
 public:
  SeedGenerator(Context& context, int64_t seed, int64_t seed2, bool varies) : stream_(seed, 0, seed2), varies_(varies) {
    unspecified = seed == 0 && seed2 == 0;
    if (unspecified) stream_ = {context.options().seed, 0, ++context.state<Unseeded>().count};
  }

  std::string describe() const override { return "seed generator"; }

  math::PhiloxStream nextStream() {
    if (!varies_) return stream_;
    const uint64_t seed = stream_.nextWord();
    return {seed, 0, stream_.nextWord()};
  }

 private:
  struct Unseeded {
    uint64_t count = 0;
  };

  math::PhiloxStream stream_;
  bool varies_;
};

// What Python passes where the op should make its own generator.
struct NoSeedGenerator : Object {
  std::string describe() const override { return "placeholder for a seed generator"; }
};

std::shared_ptr<SeedGenerator> generatorFor(Context& context, int64_t seed, int64_t seed2, bool varies,
                                            const Tensor* handle) {
  auto given = handle != nullptr ? std::dynamic_pointer_cast<SeedGenerator>(handle->handle()) : nullptr;
  return given != nullptr ? given : std::make_shared<SeedGenerator>(context, seed, seed2, varies);
}

Tensors anonymousGenerator(Context& context, int64_t seed, int64_t seed2, bool varies) {
  return {makeResource(std::make_shared<SeedGenerator>(context, seed, seed2, varies)), Tensor(dtype::variant)};
}

Tensor shuffled(const Tensor& dataset, int64_t bufferSize, const std::shared_ptr<SeedGenerator>& seeds) {
  require(bufferSize > 0 || bufferSize == Dataset::kUnknown, "the buffer size cannot be ", bufferSize);
  const DatasetPointer source = datasetIn(dataset);
  Tensor result = makeDataset(source->cardinality, [=] {
    return [=, stream = seeds->nextStream(), input = Cursor(source), buffer = std::deque<Tensors>()](
               Traversal& traversal, Tensors& element) mutable {
      while (std::ssize(buffer) != bufferSize && input.next(traversal, element)) {
        checkItemCount(std::ssize(buffer) * std::ssize(element));
        buffer.push_back(element);
      }
      if (buffer.empty()) return false;
      if (seeds->unspecified && buffer.size() > 1) traversal.dependOn(Mark::free);
      std::swap(buffer[stream.nextWord() % buffer.size()], buffer.front());
      element = std::move(buffer.front());
      buffer.pop_front();
      return true;
    };
  });
  result.object<Dataset>("a dataset").shuffles = true;
  return result;
}

Kernel shuffle(OpView& op) {
  return
      [varies = op.attr("reshuffle_each_iteration", true)](Context& context, const Tensor& dataset, int64_t bufferSize,
                                                           int64_t seed, int64_t seed2, const Tensor* generator) {
        return shuffled(dataset, bufferSize, generatorFor(context, seed, seed2, varies, generator));
      };
}

Tensor shuffleV2(Context& context, const Tensor& dataset, int64_t bufferSize, const Tensor& generator) {
  return shuffled(dataset, bufferSize, generatorFor(context, 0, 0, true, &generator));
}

Kernel shuffleAndRepeat(OpView& op) {
  return [varies = op.attr("reshuffle_each_iteration", true)](Context& context, const Tensor& dataset,
                                                              int64_t bufferSize, int64_t seed, int64_t seed2,
                                                              int64_t count, const Tensor* generator) {
    require(count > 0 || count == -1, "the count cannot be ", count);
    return repeatDataset(shuffled(dataset, bufferSize, generatorFor(context, seed, seed2, varies, generator)), count);
  };
}

Kernel randomNumbers(OpView& op) {
  return [varies = op.attr("rerandomize_each_iteration", false)](Context& context, int64_t seed, int64_t seed2,
                                                                 const Tensor* generator) {
    return makeDataset(Dataset::kInfinite, [seeds = generatorFor(context, seed, seed2, varies, generator)] {
      return withOrder(seeds->unspecified,
                       [stream = seeds->nextStream()](Traversal& /*traversal*/, Tensors& element) mutable {
                         element = {Tensor::scalar<int64_t>(stream.nextWord())};
                         return true;
                       });
    });
  };
}

}  // namespace

void addTfDatasetRandom(Registry& ops) {
  const Registry::Shared all(ops, Fact::random);
  ops.add("tf.AnonymousSeedGenerator", anonymousGenerator);
  ops.add("tf.DummySeedGenerator", [] { return makeResource(std::make_shared<NoSeedGenerator>()); });
  addDataset(ops, "tf.RandomDataset", randomNumbers);
  addDataset(ops, "tf.RandomDatasetV2", randomNumbers);
  addDataset(ops, "tf.ShuffleAndRepeatDataset", shuffleAndRepeat);
  addDataset(ops, "tf.ShuffleAndRepeatDatasetV2", shuffleAndRepeat);
  addDataset(ops, "tf.ShuffleDataset", shuffle);
  addDataset(ops, "tf.ShuffleDatasetV2", shuffleV2);
  addDataset(ops, "tf.ShuffleDatasetV3", shuffle);
}

}  // namespace assay
