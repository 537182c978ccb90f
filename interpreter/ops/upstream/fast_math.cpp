#include "interpreter/ops/upstream/fast_math.h"

#include <cmath>

#include "interpreter/exec/shortcuts.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/upstream/words.h"
#include "interpreter/value/marks.h"

namespace assay::upstream {
namespace {

// The other `fastmath` flags only allow a less exact result.
struct Promises {
  explicit Promises(OpView& op)
      : noNaN(hasFlag(op, "fastmath", "fast") || hasFlag(op, "fastmath", "nnan")),
        noInfinity(hasFlag(op, "fastmath", "fast") || hasFlag(op, "fastmath", "ninf")),
        staysInType(op.resultType().element.is(kReal) && op.resultType().element.bits() < 8) {}

  explicit operator bool() const { return noNaN || noInfinity || staysInType; }

  void markBreaches(const Tensor& x, MarkBuffer& marks) const {
    if (!x.type().is(kInexact)) return;
    const auto breaks = [&](double part) { return (noNaN && std::isnan(part)) || (noInfinity && std::isinf(part)); };
    for (int64_t at = 0; const Complex128 value : toVector<Complex128>(x)) {
      if (breaks(value.real()) || breaks(value.imag())) marks.set(at, Mark::poison);
      ++at;
    }
  }

  bool noNaN;
  bool noInfinity;
  bool staysInType;
};

// The floats below 8 bits have no infinity and no NaN, and nothing says what stands for them.
void markBeyondFiniteType(const Kernel& kernel, const Call& call, MarkBuffer& marks) {
  Tensors values;
  for (size_t i = 0; i < call.operands.size(); ++i)
    values.push_back(call.operand(i).type().is(kReal) ? convert(call.operand(i), dtype::f64) : call.operand(i));
  std::ranges::move(kernel.run(call.context, values, call.results.size()), std::back_inserter(values));
  for (const Tensor& x : values) {
    for (int64_t at = 0; at < x.size(); ++at) {
      if (!std::isfinite(elementAt<double>(x, at))) marks.set(at, Mark::poison);
    }
  }
}

}  // namespace

Kernel checked(OpView& op, const Kernel& kernel) {
  const Promises promises(op);
  if (!promises) return onOneShape(kernel);
  return onOneShape(Kernel::raw(kernel.arity(), [kernel, promises](const Call& call) {
    MarkBuffer marks(call.operand(0).size());
    for (size_t i = 0; i < call.operands.size(); ++i) promises.markBreaches(call.operand(i), marks);
    if (promises.staysInType) markBeyondFiniteType(kernel, call, marks);
    kernel.invoke(call);
    for (const Tensor& result : call.results) promises.markBreaches(result, marks);
    for (Tensor& result : call.results)
      markWhere(result, Mark::poison, [&](int64_t at) { return marks.at(at) == Mark::poison; });
  }));
}

Kernel checked(OpView& op, const math::Elementwise& function) {
  if (!Promises(op)) declareElementwise(op, function);
  return checked(op, elementwiseKernel(function));
}

}  // namespace assay::upstream
