#include "interpreter/math/elementwise.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/math/signalling.h"
#include "interpreter/value/string_bytes.h"

namespace assay::math {
namespace {

// In the order of Elementwise::Loops.
constexpr std::array kCategories{kBoolean, kSigned, kUnsigned, kReal, kReal, kComplex, kComplex, kString};
// In the order of Storage: the position among the loops of each one's compute type.
constexpr std::array<uint8_t, 18> kLoopOfStorage{0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6, 3, 3, 3, 7, 7};

constexpr size_t kMostOperands = 3;
constexpr int64_t kBlockBytes = 4096;

struct Block {
  alignas(kWidestVectorBytes) std::array<std::byte, kBlockBytes> bytes;
};

ElementType resultType(ElementType operands, ElementType returned) {
  if (returned == dtype::i1) return dtype::i1;
  if (operands.is(kComplex) && returned.is(kReal)) return operands.component();
  if (operands.is(kReal) && returned.is(kComplex)) return operands == dtype::f64 ? dtype::c128 : dtype::c64;
  return operands;
}

// An operand's elements in the order of the result's: they repeat with the period, and a block may start anywhere.
struct Stream {
  const void* from(int64_t start) const {
    return static_cast<const std::byte*>(elements.data()) +
           (start < period ? start : start % period) * elements.type().bytes();
  }

  Tensor elements;
  int64_t period = 0;
};

// An operand that is broadcast only along leading axes, as a bias is, is repeated just enough to cover a block.
Stream streamOf(const Tensor& operand, const Tensor& result, int64_t block) {
  const int64_t period = operand.size();
  if (period == result.size()) return {operand, period};
  const Shape& shape = operand.shape();
  const auto lastUnmatched = std::mismatch(shape.rbegin(), shape.rend(), result.shape().rbegin()).first;
  if (!std::all_of(lastUnmatched, shape.rend(), [](int64_t extent) { return extent == 1; })) {
    return {broadcastTo(operand, result.shape()), result.size()};
  }
  const int64_t copies = std::min((block - 1) / period + 2, result.size() / period);
  return {broadcastTo(convert(operand.reshaped({period}), computeType(operand.type())), {copies, period}), period};
}

// An empty one if none takes the type.
const ElementLoop& loopAmong(std::span<const ElementLoop> loops, ElementType type) {
  static constexpr ElementLoop kNone;
  const size_t position = kLoopOfStorage[static_cast<size_t>(type.storage())];
  return type.is(kCategories[position]) ? loops[position] : kNone;
}

}  // namespace

Elementwise::Elementwise(size_t arity, const Loops* loops, const void* function, void (*destroy)(const void*))
    : arity_(arity), loops_(loops), function_(function, destroy) {}

TypeSet Elementwise::types() const {
  TypeSet types = 0;
  for (size_t i = 0; i < kCategories.size(); ++i) types |= (*loops_)[i].run != nullptr ? kCategories[i] : 0;
  return types;
}

ElementType Elementwise::resultFor(ElementType type) const {
  const ElementLoop& loop = loopAmong(*loops_, type);
  return loop.run != nullptr ? resultType(type, loop.result) : dtype::none;
}

const ElementLoop& Elementwise::loopFor(ElementType type) const {
  const ElementLoop& loop = loopAmong(*loops_, type);
  if (loop.run == nullptr) invalid("does not take elements of type ", type);
  return loop;
}

std::optional<WordFunction> Elementwise::onWords(ElementType type) const {
  const ElementLoop& loop = loopAmong(*loops_, type);
  if (loop.onWords == nullptr) return std::nullopt;
  const ElementType produced = resultType(type, loop.result);
  const bool widens = type.is(kBoolean | kInteger) || type == dtype::f32 || type == dtype::f64;
  const bool wraps = produced.is(kInteger) && (loop.result == dtype::i64 || loop.result == dtype::u64);
  if (!widens || (!wraps && loop.result != produced)) return std::nullopt;
  return WordFunction{type,         produced,        Extension(type), Extension(produced),
                      loop.onWords, function_.get(), {type.bits()}};
}

Tensor Elementwise::apply(std::span<const Tensor* const> operands, Tensor* spent) const {
  if (operands.size() != arity_) invalid("takes ", counted(arity_, "operand"), ", got ", operands.size());
  const ElementType type = operands[0]->type();
  const Tensor& last = *operands.back();
  if (const auto onScalars =
          operands[0]->isInline() && last.isInline() && last.type() == type ? onWords(type) : std::nullopt) {
    Tensor result(onScalars->resultType);
    (*onScalars)(*operands[0], last, result);
    return result;
  }

  const ElementType compute = computeType(type);
  const ElementLoop& loop = loopFor(type);
  const ElementType produced = resultType(type, loop.result);
  Shape shape = operands[0]->shape();
  for (const Tensor* operand : operands.subspan(1)) {
    verifySameType(*operands[0], *operand);
    if (operand->shape() != shape) shape = broadcastShape(shape, operand->shape());
  }
  const bool inPlace = spent != nullptr && produced == type && type.isPlain() && spent->ownsElements() &&
                       !spent->unspecified() && spent->shape() == shape;
  Tensor fresh = inPlace ? Tensor() : Tensor::uninitialized(produced, shape);
  Tensor& result = inPlace ? *spent : fresh;
  auto* const results = static_cast<std::byte*>(result.mutableData());
  const int64_t block = kBlockBytes / std::max(compute.bytes(), loop.result.bytes());
  std::array<Stream, kMostOperands> streams;
  for (size_t i = 0; i < arity_ && result.size() > 0; ++i) streams[i] = streamOf(*operands[i], result, block);

  const bool narrowsFloats = loop.result == dtype::f32 && produced.is(kReal) && produced.bits() < 32;
  std::array<Block, kMostOperands + 1> blocks;
  std::array<const void*, kMostOperands> inputs{};
  void* const output = blocks.back().bytes.data();
  for (int64_t start = 0; start < result.size(); start += block) {
    const auto count = static_cast<size_t>(std::min(block, result.size() - start));
    for (size_t i = 0; i < arity_; ++i) {
      inputs[i] = streams[i].from(start);
      if (streams[i].elements.type() == compute) continue;
      convertElements(type, inputs[i], compute, blocks[i].bytes.data(), count);
      if (compute == dtype::f32) keepSignallingWidened(type, inputs[i], blocks[i].bytes.data(), count);
      inputs[i] = blocks[i].bytes.data();
    }
    // A loop's results may not overlap its operands.
    void* const target = results + start * produced.bytes();
    const bool direct = loop.result == produced && !inPlace;
    loop.run(function_.get(), inputs.data(), direct ? target : output, count, Width{type.bits()});
    if (!direct) convertElements(loop.result, output, produced, target, count);
    if (narrowsFloats) keepSignallingNarrowed(produced, output, target, count);
    if (!produced.isPlain()) noteStringsWritten(result, start, static_cast<int64_t>(count));
  }
  return std::move(result);
}

}  // namespace assay::math
