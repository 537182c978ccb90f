#include "interpreter/ops/upstream/words.h"

#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/scalar.h"
#include "interpreter/value/marks.h"

namespace assay::upstream {
namespace {

Word wordAt(const Tensor& x, int64_t position) { return {elementAt<int64_t>(x, position), x.type().bits()}; }

template <class Function>
Tensor generate(ElementType type, const Shape& shape, Function outcomeAt) {
  Tensor result = Tensor::uninitialized(type, shape);
  auto* const out = static_cast<std::byte*>(result.mutableData());
  MarkBuffer marks(result.size());
  for (int64_t i = 0; i < result.size(); ++i) {
    const Outcome outcome = outcomeAt(i);
    const uint64_t bits = math::zeroExtended(static_cast<uint64_t>(outcome.value), type.bits());
    convertElements(dtype::u64, &bits, type, out + i * type.bytes(), 1);
    if (outcome.poison) marks.set(i, Mark::poison);
  }
  marks.moveTo(result);
  return result;
}

}  // namespace

Word::Word(Exact value, int bits)
    : asSigned(math::signExtended(static_cast<uint64_t>(value), bits)),
      asUnsigned(math::zeroExtended(static_cast<uint64_t>(value), bits)),
      bits(bits) {}

Tensor mapWords(const Tensor& x, ElementType type, const std::function<Outcome(Word)>& function) {
  return generate(type, x.shape(), [&](int64_t i) { return function(wordAt(x, i)); });
}

Tensor mapWords(const Tensor& x, const Tensor& y, ElementType type,
                const std::function<Outcome(Word, Word)>& function) {
  math::verifySameType(x, y);
  math::requireSameShape(x, y);
  return generate(type, x.shape(), [&](int64_t i) { return function(wordAt(x, i), wordAt(y, i)); });
}

ElementType resultElement(const OpView& op, TypeSet types) {
  const ElementType type = op.resultType().element;
  verify(type.is(types), "does not give elements of type ", type);
  return type;
}

bool hasFlag(OpView& op, std::string_view attribute, std::string_view flag) {
  const ir::Attribute flags = op.find(attribute);
  return flags && std::ranges::count(ir::bodyOf(flags), flag, &ir::Term::text) > 0;
}

}  // namespace assay::upstream
