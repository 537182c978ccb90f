#include "harness/diff/tracer.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/variations.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

template <class Test>
Tensor tracedWhere(Tensor x, const Test& test) {
  if (!x.type().is(kInexact)) return x;
  const std::vector<Complex128> values = toVector<Complex128>(x);
  markWhere(x, Mark::traced,
            [&](int64_t at) { return test(values[at].real(), x.type()) || test(values[at].imag(), x.type()); });
  return x;
}

Tensor tracedInput(const Tensor& value) {
  if (value.type() == dtype::tuple) {
    Tensors members = value.object<Tuple>("a tuple").members;
    std::ranges::transform(members, members.begin(), tracedInput);
    return makeTuple(std::move(members));
  }
  if (value.type().storage() != Storage::handle || value.size() == 0) return tracedWhere(value, isSpecial);
  if (auto* variable = dynamic_cast<Variable*>(value.handle().get()))
    variable->value = tracedWhere(variable->value, isSpecial);
  return value;
}

// The end that stands for zero is where a Relu leaves its results.
void traceEnds(Tensor& x) {
  const Quantization& range = x.type().quantization();
  const Ints levels = toVector<int64_t>(x);
  markWhere(x, Mark::traced, [&](int64_t at) {
    return (levels[at] <= range.min || levels[at] >= range.max) && levels[at] != range.zeroPoints[0];
  });
}

}  // namespace

void Tracer::perturbValue(ir::Value value, Tensor& tensor) {
  const ir::Op op = value.definingOp();
  if (op) substitution_.end(op);
  switch (source_) {
    case Source::specialInputs:
      if (!op && value.block() == entry_.regions()[0].blocks()[0]) tensor = tracedInput(tensor);
      return;
    case Source::licensedRange:
      if (!op || !hadFiniteTerms_[op.impl()] || !holds(tensor, isNotFinite)) return;
      tensor = tracedWhere(tensor, isNotFinite);
      metLicensed_ = true;
      return;
    case Source::quantization:
      if (tensor.type().is(kQuantized)) addMark(tensor, Mark::traced);
      return;
    case Source::saturation:
      if (isQuantizedAnew(value, tensor, entry_) && !(op && op.operands().empty())) traceEnds(tensor);
      return;
  }
}

void Tracer::perturbOperands(ir::Op op, std::span<Tensor* const> operands) {
  substitution_.begin(op);
  if (source_ == Source::licensedRange) traceRange(op, operands);
  if (source_ != Source::quantization || !isHybrid(operands)) return;
  Tensor activations = *operands[0];
  addMark(activations, Mark::traced);
  substitution_.replace(op, *operands[0], std::move(activations));
}

void Tracer::traceRange(ir::Op op, std::span<Tensor* const> operands) {
  using Range = Licence::Range;
  const OpFacts facts = factsOf(op);
  if (!ranges_.contains(op.impl())) ranges_.emplace(op.impl(), Licence(op, facts).range);
  const Range range = ranges_.at(op.impl());
  if (range == Range::none) return;
  const bool isOrderFree = facts.is(Fact::orderFree);
  hadFiniteTerms_[op.impl()] = isOrderFree && areFinite(operands);
  for (Tensor* operand : operands) {
    if (!operand->type().is(kInexact)) continue;
    const double huge = operand->type().largestFinite() / std::max<int64_t>(isOrderFree ? operand->size() : 0, 4);
    const auto isLicensed = [&](double x, ElementType type) {
      const bool isOutside = range == Range::hugeTerms
                                 ? std::isfinite(x) && std::abs(x) > huge
                                 : isExtreme(x, type) || (range == Range::specials && !std::isfinite(x));
      metLicensed_ = metLicensed_ || isOutside;
      return isOutside;
    };
    substitution_.replace(op, *operand, tracedWhere(*operand, isLicensed));
  }
}

}  // namespace assay
