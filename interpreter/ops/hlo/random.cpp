// Random numbers. rng_bit_generator gives the streams of XLA on the CPU; what rng draws is unspecified.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "interpreter/math/axes.h"
#include "interpreter/math/random_bits.h"
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/evaluation.h"
#include "interpreter/ops/hlo/quantized.h"
#include "interpreter/ops/hlo/targets.h"

namespace assay {
namespace hlo {
namespace {

using State = std::vector<uint64_t>;

// The state is the key and a counter. A block fills one wide element, or two narrow ones that are neighbours along the
// first even axis, or else along the longest.
void fillThreefry(State& state, Tensor& words, bool wide) {
  const std::span<uint64_t> out = words.mutableElements<uint64_t>();
  const auto next = [&] { return math::threefry(math::splitWords(state[1]++), math::splitWords(state[0])); };
  if (wide) {
    for (uint64_t& word : out) {
      const math::Words2 block = next();
      word = math::joinWords(block[0], block[1]);
    }
    return;
  }
  const Shape shape = words.rank() == 0 ? Shape{1} : words.shape();
  auto axis = std::ranges::find_if(shape, [](int64_t size) { return size % 2 == 0; });
  if (axis == shape.end()) axis = std::ranges::max_element(shape);
  const auto [outer, length, inner] = math::AxisSplit(shape, axis - shape.begin());
  for (int64_t row = 0; row < outer && !out.empty(); ++row) {
    for (int64_t along = 0; along < length; along += 2) {
      for (int64_t i = 0; i < inner; ++i) {
        const math::Words2 block = next();
        out[(row * length + along) * inner + i] = block[0];
        if (along + 1 < length) out[(row * length + along + 1) * inner + i] = block[1];
      }
    }
  }
}

// The state is the key and the counter's two halves. Without a high half, the key stands in for it.
void fillPhilox(State& state, Tensor& words, bool wide) {
  math::PhiloxStream stream(state[0], state[1], state[state.size() > 2 ? 2 : 0]);
  for (uint64_t& word : words.mutableElements<uint64_t>()) {
    const uint32_t low = stream.nextWord();
    word = math::joinWords(low, wide ? stream.nextWord() : 0);
  }
  state[1] = stream.counterLow();
  if (state.size() > 2) state[2] = stream.counterHigh();
}

class BitGenerator {
 public:
  explicit BitGenerator(OpView& op)
      : BitGenerator(op.choice("rng_algorithm", {"DEFAULT", "PHILOX", "THREE_FRY"}) == 2, op.resultType(1).element) {}
  BitGenerator(bool threefry, ElementType type) : threefry_(threefry), type_(type) {
    verify(type_.is(kInteger | kReal), "cannot generate elements of type ", type_);
  }

  TensorTypes rule(const TensorType& state, const Shape& shape) const {
    verifyElements(state, kInteger | kReal, "the state");
    return {state, {type_, shape}};
  }

  Tensors operator()(const Tensor& initial, const Shape& shape) const {
    if (initial.type().is(kInteger) && initial.type().bits() == 32 && initial.shape() == Shape{4})
      return fromHalves(initial, shape);
    require(initial.type().bits() == 64 && initial.rank() == 1 &&
                (initial.size() == 2 || (initial.size() == 3 && !threefry_)),
            initial, " is not a state of this algorithm");
    State state = toVector<uint64_t>(initial.retyped(dtype::u64));
    Tensor words = Tensor::uninitialized(dtype::u64, shape);
    (threefry_ ? fillThreefry : fillPhilox)(state, words, type_.bits() > 32);
    const ElementType bits = type_.is(kReal) ? ElementType::integer(type_.bits(), false) : type_;
    return {fromVector(dtype::u64, state).retyped(initial.type()), convert(words, bits).retyped(type_)};
  }

 private:
  // Only StableHLO's lowering to linalg takes such a state. It reads the counter's high half first, and writes it last.
  Tensors fromHalves(const Tensor& initial, const Shape& shape) const {
    const std::vector<uint32_t> half = toVector<uint32_t>(initial);
    const State state{math::joinWords(half[0], half[1]), math::joinWords(half[3], half[2])};
    Tensors results = (*this)(fromVector(dtype::u64, state), shape);
    const math::Words2 counter = math::splitWords(elementAt<uint64_t>(results[0], 1));
    results[0] = fromVector(initial.type(), std::vector{half[0], half[1], counter[0], counter[1]});
    return results;
  }

  bool threefry_;
  ElementType type_;
};

Kernel rngBitGenerator(OpView& op) {
  const BitGenerator generate(op);
  const Shape shape = staticResultShape(op, 1);
  return constrained(
      op, [=](const TensorTypes& in) { return generate.rule(in[0], shape); },
      [=](const Tensor& state) { return generate(state, shape); });
}

// One stream for the run, keyed by its seed.
class Draws {
 public:
  uint64_t bits(const Context& context) {
    const math::Words2 block = math::threefry(math::splitWords(count_++), math::splitWords(context.options().seed));
    return math::joinWords(block[0], block[1]);
  }
  // In [0, 1).
  double fraction(const Context& context) { return std::ldexp(static_cast<double>(bits(context) >> 11), -53); }

 private:
  uint64_t count_ = 0;
};

Tensor drawIntegers(Context& context, const Tensor& low, const Tensor& high, const Shape& shape) {
  const auto first = elementAt<uint64_t>(low, 0);
  const uint64_t range = elementAt<uint64_t>(high, 0) - first;
  Tensor result = Tensor::uninitialized(dtype::u64, shape);
  for (uint64_t& value : result.mutableElements<uint64_t>()) {
    value = first +
            static_cast<uint64_t>(static_cast<unsigned __int128>(context.state<Draws>().bits(context)) * range >> 64);
  }
  return convert(result, low.type());
}

Tensor drawReals(Context& context, bool normal, const Tensor& first, const Tensor& second, const Shape& shape) {
  const double a = scalarReal(first);
  const double b = scalarReal(second);
  auto& draws = context.state<Draws>();
  Tensor result = Tensor::uninitialized(dtype::f64, shape);
  for (double& value : result.mutableElements<double>()) {
    const double u = draws.fraction(context);
    if (normal) {
      value = a + b * std::sqrt(-2 * std::log1p(-u)) * std::cos(2 * std::numbers::pi * draws.fraction(context));
    } else {
      // Rounding must not reach the upper end.
      value = elementAt<double>(fromScalar(first.type(), a * (1 - u) + b * u), 0);
      if (value == b) value = a;
    }
  }
  return convert(result, first.type());
}

Kernel rng(OpView& op) {
  const bool normal = op.choice("rng_distribution", {"UNIFORM", "NORMAL"}) == 1;
  const auto rule = [=](const TensorTypes& in) {
    verifyRank(in[0], 0, "the first parameter");
    verifyRank(in[1], 0, "the second parameter");
    verifyCompatibleElements(in[0].element, in[1].element, "the parameters");
    if (normal) verifyElements(in[0], kReal, "the parameters of a normal distribution");
    return TensorTypes{{in[0].element, outputShape(in[2])}};
  };
  return constrainedByValues(op, rule, [=](Context& context, const Tensor& a, const Tensor& b, const Ints& shape) {
    Tensor result = a.type().is(kReal) ? drawReals(context, normal, a, b, shape) : drawIntegers(context, a, b, shape);
    result.markUnspecified();
    return result;
  });
}

}  // namespace

Kernel dynamicRngBitGenerator(OpView& op) {
  const BitGenerator generate(op);
  return constrainedByValues(
      op, [=](const TensorTypes& in) { return generate.rule(in[0], outputShape(in[1])); },
      [=](const Tensor& state, const Ints& shape) { return generate(state, shape); });
}

Tensors evaluateRngBitGenerator(bool threefry, const Tensor& state, ElementType type, const Shape& shape) {
  return BitGenerator(threefry, type)(state, shape);
}

}  // namespace hlo

void addHloRandom(Registry& ops) {
  using namespace hlo;
  add(ops, "rng", rng, {.types = kBoolean | kInteger | kReal}, Fact::random);
  add(ops, "rng_bit_generator", rngBitGenerator, {.types = kInteger | kReal}, Fact::random);
}

}  // namespace assay
