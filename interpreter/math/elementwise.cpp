#include "interpreter/math/elementwise.h"

#include <algorithm>

#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"

namespace assay::math {
namespace {

// In the order of Elementwise::Loops.
constexpr std::array kComputeTypes{dtype::i1,  dtype::i64, dtype::u64,  dtype::f32,
                                   dtype::f64, dtype::c64, dtype::c128, dtype::string};
constexpr std::array kCategories{kBoolean, kSigned, kUnsigned, kReal, kReal, kComplex, kComplex, kString};

constexpr size_t kMostOperands = 3;
constexpr int64_t kBlock = 256;

// Room for a block of elements of any compute type.
struct Block {
  alignas(32) std::array<std::byte, kBlock * sizeof(Complex128)> bytes;
};

ElementType resultType(ElementType operands, ElementType returned) {
  if (returned == dtype::i1) return dtype::i1;
  if (operands.is(kComplex) && returned.is(kReal)) return operands.component();
  if (operands.is(kReal) && returned.is(kComplex)) return operands == dtype::f64 ? dtype::c128 : dtype::c64;
  return operands;
}

}  // namespace

Elementwise::Elementwise(size_t arity, const Loops* loops, const void* function, void (*destroy)(const void*))
    : arity_(arity), loops_(loops), function_(function, destroy) {}

TypeSet Elementwise::types() const {
  TypeSet types = 0;
  for (size_t i = 0; i < kCategories.size(); ++i) types |= (*loops_)[i].run != nullptr ? kCategories[i] : 0;
  return types;
}

const Elementwise::Loop& Elementwise::loopFor(ElementType type, ElementType compute) const {
  for (size_t i = 0; i < kComputeTypes.size(); ++i) {
    if (kComputeTypes[i] == compute && type.is(kCategories[i]) && (*loops_)[i].run != nullptr) return (*loops_)[i];
  }
  invalid("does not take elements of type ", type);
}

Tensor Elementwise::apply(std::span<const Tensor* const> operands) const {
  if (operands.size() != arity_) invalid("takes ", counted(arity_, "operand"), ", got ", operands.size());
  const ElementType type = operands[0]->type();
  const ElementType compute = computeType(type);
  const Loop& loop = loopFor(type, compute);
  const ElementType produced = resultType(type, loop.result);
  const Width width{type.bits()};
  bool allScalars = type.isPlain();
  for (const Tensor* operand : operands) {
    if (operand->type() != type) verifySameType(*operands[0], *operand);
    allScalars = allScalars && operand->rank() == 0;
  }

  std::array<Block, kMostOperands + 1> blocks;
  std::array<const void*, kMostOperands> inputs{};
  void* const output = blocks.back().bytes.data();
  if (allScalars) {
    for (size_t i = 0; i < arity_; ++i) {
      convertElements(type, operands[i]->data(), compute, blocks[i].bytes.data(), 1);
      inputs[i] = blocks[i].bytes.data();
    }
    loop.run(function_.get(), inputs.data(), output, 1, width);
    Tensor result(produced);
    convertElements(loop.result, output, produced, result.mutableData(), 1);
    return result;
  }

  Shape shape = operands[0]->shape();
  for (const Tensor* operand : operands.subspan(1)) shape = broadcastShape(shape, operand->shape());
  Tensor result = Tensor::uninitialized(produced, shape);
  // A single element is spread over one block, which then serves for all of them.
  std::array<Tensor, kMostOperands> spread;
  for (size_t i = 0; i < arity_; ++i) {
    spread[i] = operands[i]->size() == 1
                    ? broadcastTo(convert(operands[i]->reshaped({}), compute), {std::min(kBlock, result.size())})
                    : broadcastTo(*operands[i], shape);
  }
  auto* const results = static_cast<std::byte*>(result.mutableData());
  for (int64_t start = 0; start < result.size(); start += kBlock) {
    const auto count = static_cast<size_t>(std::min(kBlock, result.size() - start));
    for (size_t i = 0; i < arity_; ++i) {
      inputs[i] =
          static_cast<const std::byte*>(spread[i].data()) + (operands[i]->size() == 1 ? 0 : start * type.bytes());
      if (spread[i].type() == compute) continue;
      convertElements(type, inputs[i], compute, blocks[i].bytes.data(), count);
      inputs[i] = blocks[i].bytes.data();
    }
    void* const target = results + start * produced.bytes();
    loop.run(function_.get(), inputs.data(), loop.result == produced ? target : output, count, width);
    if (loop.result != produced) convertElements(loop.result, output, produced, target, count);
  }
  return result;
}

}  // namespace assay::math
