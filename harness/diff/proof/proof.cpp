#include "harness/diff/proof/proof.h"

#include <algorithm>

#include "harness/diff/proof/enumeration.h"
#include "harness/diff/proof/formula.h"
#include "harness/diff/proof/lanes.h"
#include "harness/diff/proof/patterns.h"
#include "harness/engines/engine.h"
#include "harness/inputs/flow.h"
#include "interpreter/exec/op_facts.h"
#include "interpreter/ir/composite.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace proof {
namespace {

constexpr int64_t kMostElementsApart = 4096;
constexpr int64_t kMostTensorBytes = 64 << 20;
// Judging an input may take dozens of runs, so large inputs get few tries.
constexpr int64_t kMostElementsJudged = 1 << 20;

bool isPure(ir::Op op) {
  if (builtinOps().find(op.name()) == nullptr || ir::definitionOf(op)) return false;
  const OpFacts facts = factsOf(builtinOps(), op);
  // Such an op runs a module that it holds as a string, whose ops are not seen here.
  const bool hidesOps = facts.flow == Flow::forwarding && facts.is(Fact::readsBits);
  const auto isObject = [](ir::Value value) { return value.type().element.is(kResource | kVariant); };
  const auto isReference = [](ir::Value value) { return value.type().form == Type::Form::reference; };
  return !facts.hasEffects() && !facts.is(Fact::random) && !facts.is(Fact::variable) && !hidesOps &&
         std::ranges::none_of(op.results(), isObject) && std::ranges::none_of(op.results(), isReference);
}

bool isPureFunction(ir::Function function) {
  return inputPositions(builtinOps(), function).size() == function.argumentTypes().size() &&
         std::ranges::all_of(branchesOf(function),
                             [](const Branch& branch) { return std::ranges::all_of(branch.block.ops(), isPure); });
}

bool areSameAndFixed(const Type* a, const Type* b) {
  const auto isFixed = [](const Type* type) { return type->form <= Type::Form::scalar && isStatic(type->shape); };
  return isFixed(a) && isFixed(b) && a->element == b->element && a->shape == b->shape && hasPatterns(a->element);
}

class Prover {
 public:
  Prover(ir::Function before, ir::Function after, const ProofOptions& options, const Confirm& confirm)
      : before_(before), after_(after), options_(options), confirm_(confirm), types_(before.argumentTypes()) {
    options_.run.maxSeconds /= 4;
    options_.run.maxTensorBytes = std::min(options_.run.maxTensorBytes, kMostTensorBytes);
  }

  Proof run() {
    if (!std::ranges::equal(types_, after_.argumentTypes(), areSameAndFixed)) return Proof::unknown;
    if (!isPureFunction(before_) || !isPureFunction(after_)) return Proof::unknown;
    for (const Type* type : types_) elements_ = checkedAdd(elements_, elementCount(*type->shape));
    // Lanes leave nothing out that elements would add, once they give a claim.
    std::optional<Outcome> outcome = attempt([&] { return byTerms(Grain::lanes); });
    if (!outcome && elements_ <= kMostElementsApart) outcome = attempt([&] { return byTerms(Grain::elements); });
    if (!outcome || (!outcome->holds && outcome->suspects.empty()))
      outcome = attempt([&] { return enumerateWhole(before_, after_, options_); });
    return settle(outcome);
  }

 private:
  // Whatever a method does not cover raises an error.
  std::optional<Outcome> attempt(const std::function<Outcome()>& method) const {
    try {
      return method();
    } catch (const Error&) {
      checkCancelled(options_.run);
      return std::nullopt;
    }
  }

  Outcome byTerms(Grain grain) const {
    StepRunner runner(options_.run);
    Terms terms(grain);
    const Claim claim = claimOf(before_, after_, terms, runner);
    if (claim.results.empty() && claim.due.empty()) return {.holds = !claim.isGuess};
    std::optional<Assignments> found = enumerateLanes(claim, terms, runner, options_.finiteOnly);
    if (!found) found = solve(claim, terms, options_.run);
    if (!found) return {};
    Outcome outcome{.holds = found->empty() && !claim.isGuess};
    for (const Assignment& assignment : *found) {
      if (std::cmp_less(outcome.suspects.size(), mostSuspects()))
        outcome.suspects.push_back(inputsOf(assignment, grain));
    }
    return outcome;
  }

  // An element that does not matter is 1, by which any op can divide.
  Tensors inputsOf(const Assignment& assignment, Grain grain) const {
    Tensors inputs;
    for (const Type* type : types_) {
      const Shape shape = grain == Grain::lanes ? Shape() : *type->shape;
      Patterns patterns = patternsOf(ones(type->element, shape));
      for (const auto& [input, pattern] : assignment) {
        if (input.argument == inputs.size()) patterns[input.position] = pattern;
      }
      inputs.push_back(math::broadcastTo(fromPatterns(type->element, shape, patterns), *type->shape));
    }
    return inputs;
  }

  int64_t mostSuspects() const { return 2 + kMostElementsJudged / (elements_ + 1); }

  Proof settle(const std::optional<Outcome>& outcome) const {
    if (!outcome) return Proof::unknown;
    if (outcome->holds) return Proof::proved;
    const auto counts = [&](const Tensor& input) { return isAdmitted(input, options_.finiteOnly); };
    const auto refutes = [&](const Tensors& inputs) { return std::ranges::all_of(inputs, counts) && confirm_(inputs); };
    return std::ranges::any_of(outcome->suspects, refutes) ? Proof::refuted : Proof::unknown;
  }

  ir::Function before_;
  ir::Function after_;
  ProofOptions options_;
  const Confirm& confirm_;
  std::vector<const Type*> types_;
  int64_t elements_ = 0;  // of all inputs
};

}  // namespace
}  // namespace proof

Proof prove(ir::Function before, ir::Function after, const ProofOptions& options, const Confirm& confirm) {
  return proof::Prover(before, after, options, confirm).run();
}

}  // namespace assay
