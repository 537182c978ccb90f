#include "harness/fuzz/stablehlo/steps.h"

#include <algorithm>

#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"

namespace assay::fuzz {
namespace hlo {

ir::NamedAttribute paddingOf(const Ints& amounts) {
  return {"padding", fromVector(dtype::i64, {std::ssize(amounts) / 2, 2}, amounts)};
}

Value apply(Draft& draft, std::string_view op, const Values& operands, ir::Attributes attributes) {
  return draft.apply(concat("stablehlo.", op), operands, std::move(attributes));
}

Value holding(Draft& draft, const Tensor& tensor) {
  return draft.random().chance(0.5) ? draft.constantOf(tensor)
                                    : draft.argumentOf(tensor, {tensor.type(), tensor.shape()});
}

Value hidden(Draft& draft, const Tensor& tensor) {
  return apply(draft, "optimization_barrier", {draft.constantOf(tensor)});
}

Value operandFor(Draft& draft, const Value& x) {
  if (x.rank() == 0 || draft.random().chance(0.7)) return draft.partner(x);
  if (x.element.is(kNumeric) && draft.random().chance(0.3)) return iota(draft, x, anyAxis(draft, x));
  const Ints axes = draft.random().chance(0.4) ? Ints() : someAxes(draft, x.rank());
  return broadcast(draft, draft.partner({x.element, math::pick(x.shape, axes)}), x.shape, axes);
}

}  // namespace hlo

namespace {

// The specification leaves to each engine an integer over zero, most powers of an integer or complex zero, and an
// integer power that overflows. XLA wraps that as the oracle does only while the exponent has 6 bits.
bool defines(ir::Op op, std::span<const Tensor* const> operands) {
  const auto holds = [&](size_t operand, TypeSet types, auto suits) {
    return operands[operand]->type().is(types) && std::ranges::any_of(toVector<Complex128>(*operands[operand]), suits);
  };
  const auto isZero = [](Complex128 x) { return x == 0.0; };
  if (factsOf(op).divisors) return !holds(1, kInteger, isZero);
  if (op.name() != "stablehlo.power" && op.name() != "chlo.broadcast_power") return true;
  if (holds(1, kInteger, [](Complex128 x) { return x.real() >= 64; })) return false;
  return !holds(0, kInteger | kComplex, isZero) ||
         !holds(1, kInteger | kComplex, [](Complex128 x) { return x.real() < 0 || x.imag() != 0; });
}

}  // namespace

Dialect stablehloDialect() {
  using namespace dtype;
  using namespace hlo;
  return {.name = "stablehlo",
          .constantOp = "stablehlo.constant",
          .types = {f32, f32, f32, f32, f32, f32, f64, f64, f16, bf16, c64, c128,
                    i1,  i8,  i16, i32, i32, i32, i64, u8,  u16, u32,  u64},
          .steps = joined({elementwiseSteps(), algebraSteps(), movementSteps(), indexingSteps(), reductionSteps(),
                           contractionSteps(), controlSteps()}),
          .firstArgument = anyTensor,
          .mostSteps = 4,
          .defines = defines};
}

}  // namespace assay::fuzz
