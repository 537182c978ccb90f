// Random draws, which are TensorFlow's. Each op has its own stream, which goes on from one execution to the next.
#include <map>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/ops/tf/random/distributions.h"

namespace assay::tfl {
namespace {

using math::PhiloxStream;

class Generator {
 public:
  explicit Generator(OpView& op) : op_(op.op().impl()), seed_(op.attr("seed", 0)), seed2_(op.attr("seed2", 0)) {}

  // The stream where it stands. The next execution starts `blocks` further on.
  PhiloxStream take(Context& context, uint64_t blocks) const {
    auto& streams = context.state<Streams>().byOp;
    const PhiloxStream fresh(seeded() ? seed_ : context.options().seed, 0, seeded() ? seed2_ : streams.size());
    PhiloxStream& stream = streams.try_emplace(op_, fresh).first->second;
    const PhiloxStream taken = stream;
    stream.skip(blocks);
    return taken;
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

uint64_t blocksFor(int64_t words) { return (static_cast<uint64_t>(words) + 3) / 4; }

template <Tensor (*Draw)(PhiloxStream, ElementType, const Shape&)>
Kernel filled(OpView& op) {
  return [generator = Generator(op), type = op.resultType().element](Context& context, const Ints& shape) {
    const PhiloxStream stream = generator.take(context, blocksFor(elementCount(shape)));
    return generator.marked(convert(Draw(stream, dtype::f32, shape), type));
  };
}

Kernel multinomial(OpView& op) {
  return [generator = Generator(op), type = op.resultType().element](Context& context, const Tensor& logits,
                                                                     int64_t count) {
    math::requireRank(logits, 2, "the logits");
    require(logits.dim(1) > 0 && count >= 0, "cannot draw ", count, " classes from ", logits);
    const PhiloxStream stream = generator.take(context, logits.dim(0) * blocksFor(count) * 8 * tf::kBlocksPerSample);
    return generator.marked(tf::categoricalSamples(stream, type, logits, count));
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflRandom(Registry& ops) {
  const Registry::Shared all(ops, Fact::random);
  using namespace tfl;
  ops.add("tfl.multinomial", multinomial, {.types = kReal});
  ops.add("tfl.random_standard_normal", filled<tf::normalSamples>);
  ops.add("tfl.random_uniform", filled<tf::uniformSamples>);
}

}  // namespace assay
