#include "harness/diff/exactness.h"

#include <algorithm>

#include <llvm/ADT/SetVector.h>

#include "harness/inputs/flow.h"
#include "harness/inputs/special_values.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

bool isInexact(ir::Value value) { return value.type().element.is(kInexact | kQuantized); }

bool computesFloats(ir::Op op) {
  if (std::ranges::none_of(op.results(), isInexact) && std::ranges::none_of(op.operands(), isInexact)) return false;
  const OpFacts facts = factsOf(op);
  const auto isQuantized = [](ir::Value value) { return value.type().element.is(kQuantized); };
  if (std::ranges::any_of(op.results(), isQuantized) || facts.accuracy != Accuracy::exact) return true;
  return facts.flow != Flow::movement && facts.flow != Flow::select &&
         std::ranges::none_of(
             std::array{Fact::constant, Fact::terminator, Fact::call, Fact::conversion, Fact::comparison},
             [&](Fact fact) { return facts.is(fact); });
}

bool isNaNConstant(ir::Op op) {
  const ir::Attribute value = isConstant(op) ? op.attribute("value") : ir::Attribute();
  return value && op.results().at(0).type().element.is(kReal) && isAllNaN(value.as<Tensor>());
}

}  // namespace

bool computesNoFloats(ir::Function function) {
  return std::ranges::none_of(branchesOf(function), [](const Branch& branch) {
    return std::ranges::any_of(branch.block.ops(), computesFloats);
  });
}

bool spellsNaN(ir::Function function, size_t result) {
  const std::vector<ir::Block> blocks = function.regions()[0].blocks();
  llvm::SetVector<void*> behind;
  if (blocks.size() == 1) behind.insert(blocks[0].ops().back().operands().at(result).definingOp().impl());
  for (size_t done = 0; done < behind.size(); ++done) {
    const ir::Op op(behind[done]);
    if (!op) continue;
    if (isNaNConstant(op)) return true;
    const OpFacts facts = factsOf(op);
    if (facts.flow != Flow::elementwise || facts.is(Fact::extremum) || facts.is(Fact::comparison)) continue;
    for (const ir::Value operand : op.operands()) behind.insert(operand.definingOp().impl());
  }
  return false;
}

}  // namespace assay
