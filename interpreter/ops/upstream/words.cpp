#include "interpreter/ops/upstream/words.h"

#include "interpreter/ir/terms.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/scalar.h"

namespace assay::upstream {

Word::Word(Exact value, int bits) : bits(bits) {
  if (bits > 64) unsupported("integers of ", bits, " bits are not supported here");
  asSigned = math::signExtended(static_cast<uint64_t>(value), bits);
  asUnsigned = math::zeroExtended(static_cast<uint64_t>(value), bits);
}

Tensor readAs(const Tensor& x, bool isSigned) {
  if (!x.type().is(kBoolean) || !isSigned) return convert(x, ElementType::integer(x.type().bits(), isSigned));
  return math::Elementwise::unary([](Integer auto bit) { return -bit; })(convert(x, dtype::i8));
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

Kernel onOneShape(const Kernel& kernel) {
  return Kernel::raw(kernel.arity(), [kernel](const Call& call) {
    for (size_t i = 1; i < call.operands.size(); ++i) math::requireSameShape(call.operand(0), call.operand(i));
    kernel.invoke(call);
  });
}

}  // namespace assay::upstream
