#include "harness/diff/variations.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/accuracy.h"
#include "harness/diff/jitter.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

// Of operands that broadcast by NumPy's rules.
bool isRealSum(const OpFacts& facts, std::span<const Tensor> operands) {
  return facts.is(Fact::sum) && facts.flow == Flow::elementwise && facts.vectorAxis < 0 && operands.size() == 2 &&
         operands[0].type().is(kReal) && operands[1].type().is(kReal);
}

bool asksForFullPrecision(ir::Op op) {
  const ir::Attribute precisions = op.attribute("precision_config");
  return precisions && precisions.text().find("HIGHEST") != std::string::npos;
}

}  // namespace

void Jitterer::perturbOperands(ir::Op op, std::span<Tensor* const> operands) {
  substitution_.begin(op);
  if (operands.empty() || !operands[0]->type().is(kInexact)) return;
  const OpFacts facts = factsOf(op);
  Tensor& first = *operands[0];
  if (facts.is(Fact::sum) || facts.is(Fact::orderFree) || facts.accuracy != Accuracy::exact)
    operands_[op.impl()] = operands.size() > 1 ? Tensors{first, *operands[1]} : Tensors{first};
  if (isHybrid(operands)) substitution_.replace(op, first, jitterActivations(first, random_));
  if (facts.accuracy == Accuracy::matrix) substitution_.replace(op, first, approximatedMatrices(first, random_));
  if (approximates_ && facts.is(Fact::scalesToLevels) && first.type().is(kReal))
    substitution_.replace(op, first, approximatedLevels(first, random_));
  // Short terms stay exact in a jittered run, but not their partial sums in every order.
  if (approximates_ && mayRoundInAnotherOrder(op, facts, operands)) {
    for (Tensor* operand : operands) {
      if (operand->type().is(kInexact)) substitution_.replace(op, *operand, loosenFloats(*operand, random_, false));
    }
  }
  if (leeway_.matmulBits == 0 || facts.flow != Flow::contraction || asksForFullPrecision(op)) return;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i]->type().component() == dtype::f32 && !facts.addends.contains(i, operands.size()))
      substitution_.replace(op, *operands[i], jitterFloats(*operands[i], seed_, leeway_.matmulBits));
  }
}

void Jitterer::perturbValue(ir::Value value, Tensor& tensor) {
  const ir::Op op = value.definingOp();
  if (op) substitution_.end(op);
  if (isQuantizedAnew(value, tensor, entry_)) {
    if (movesLevels_) tensor = jitterQuantized(tensor, random_);
  } else if (tensor.type().is(kInexact) && (op || value.block().parent() == entry_)) {
    tensor = op ? jitteredResult(op, tensor) : jitterFloats(tensor, seed_);
  }
}

Tensor Jitterer::jitteredResult(ir::Op op, const Tensor& result) {
  const OpFacts facts = factsOf(op);
  const auto found = operands_.find(op.impl());
  Tensors operands = found == operands_.end() ? Tensors() : found->second;
  if (found != operands_.end() && op.results().size() == 1) operands_.erase(found);
  if (isRealSum(facts, operands)) return jitterSum(result, operands[0], operands[1], seed_);
  const bool isFunction = facts.accuracy == Accuracy::element && facts.flow == Flow::elementwise &&
                          operands.size() == 1 && operands[0].type() == result.type() && result.type().is(kReal);
  if (isFunction && !approximates_) return jitterFunction(result, operands[0], seed_);
  // The wide run shows what the order of a sum costs, but has nothing to say of f64 or of an engine's order.
  const bool showsOrder = approximates_ || result.type().component() == dtype::f64;
  const bool isSum = showsOrder && facts.is(Fact::orderFree) && !operands.empty();
  Tensor jittered = jitterFloats(result, seed_, isSum ? bitsOfSum(facts, operands, result) : 0);
  if (!approximates_ && facts.accuracy != Accuracy::matrix) return jittered;
  return approximated(facts, operands.empty() ? result : operands[0], jittered, random_);
}

void Loosener::perturbValue(ir::Value value, Tensor& tensor) {
  if (!tensor.type().is(kInexact)) return;
  if (const ir::Op op = value.definingOp()) {
    const OpFacts facts = factsOf(op);
    if (facts.flow == Flow::movement || facts.is(Fact::rounding)) return;
  } else if (value.block().parent() != entry_) {
    return;
  }
  tensor = loosenFloats(tensor, random_, mirrored_);
}

const Licence& Licensee::licenceOf(ir::Op op) {
  const auto found = licences_.find(op.impl());
  return found != licences_.end() ? found->second
                                  : licences_.emplace(op.impl(), Licence(op, factsOf(op))).first->second;
}

bool Licensee::takesChoice() {
  hadChoice_ = true;
  return seed_ == 0 || random_.chance(0.5);
}

// Floats with less range than f32 are subnormal in everyday use, and engines keep them.
Tensor Licensee::flushed(const Tensor& x) {
  const double smallest = x.type().smallestNormal();
  if (smallest > dtype::f32.smallestNormal()) return x;
  return changeParts(x, [&](double part) {
    return part != 0 && std::abs(part) < smallest && takesChoice() ? std::copysign(0.0, part) : part;
  });
}

void Licensee::perturbOperands(ir::Op op, std::span<Tensor* const> operands) {
  substitution_.begin(op);
  contracting_ = factsOf(op).flow == Flow::contraction && areFinite(operands) ? op : ir::Op();
  if (!isEngine_ && !licenceOf(op).flushesSubnormals) return;
  for (Tensor* operand : operands) {
    if (operand->type().is(kInexact)) substitution_.replace(op, *operand, flushed(*operand));
  }
}

void Licensee::perturbValue(ir::Value value, Tensor& tensor) {
  const ir::Op op = value.definingOp();
  if (!op) return;
  substitution_.end(op);
  if (!tensor.type().is(kInexact) || op.operands().empty()) return;
  // Products that overflow both ways cancel to NaN, but not in a fused multiply-add: there the first infinity stays.
  if (op == contracting_) {
    tensor = changeParts(tensor, [&](double part) {
      return std::isnan(part) && takesChoice() ? random_.pick({HUGE_VAL, -HUGE_VAL}) : part;
    });
  }
  const OpFacts facts = factsOf(op);
  const Flow flow = facts.flow;
  if (flow == Flow::movement || flow == Flow::forwarding || (signedZeros_ && !licenceOf(op).losesZeroSign)) return;
  // The sign of a NaN that an engine computes is that of its processor, and shows through a bitcast or a copysign.
  const bool fixesSign =
      flow == Flow::select || (facts.is(Fact::setsSign) && op.operands()[0].type().element.is(kReal));
  const bool turnsNaN = isEngine_ && !fixesSign;
  tensor = changeParts(tensor, [&](double part) {
    return (part == 0 || (turnsNaN && std::isnan(part))) && takesChoice() ? -part : part;
  });
}

bool isHybrid(std::span<const Tensor* const> operands) {
  return !operands.empty() && operands[0]->type().is(kReal) && std::ranges::any_of(operands, [](const Tensor* operand) {
    return operand->type().is(kQuantized | kQint) && operand->rank() >= 2;
  });
}

bool hasExactLevels(ir::Function function) {
  const auto isQuantized = [](ir::Value value) { return value.type().element.is(kQuantized); };
  bool computes = false;
  for (const ir::Op op : function.parent().nestedOps()) {
    if (std::ranges::none_of(op.operands(), isQuantized) && std::ranges::none_of(op.results(), isQuantized)) continue;
    const OpFacts facts = factsOf(op);
    if (facts.flow == Flow::forwarding || facts.is(Fact::constant)) continue;
    if (op.dialect() != "tosa") return false;
    computes = true;
  }
  return computes;
}

bool isQuantizedAnew(ir::Value value, const Tensor& tensor, ir::Function entry) {
  if (!tensor.type().is(kQuantized)) return false;
  if (!value.definingOp()) return value.block().parent() == entry;
  const std::vector<ir::Value> operands = value.definingOp().operands();
  return std::ranges::count(operands, tensor.type(), [](ir::Value operand) { return operand.type().element; }) != 1;
}

}  // namespace assay
