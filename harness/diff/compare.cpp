#include "harness/diff/compare.h"

#include <algorithm>

#include "harness/diff/sampler.h"
#include "harness/diff/uninterpreted.h"
#include "harness/inputs/entry.h"

namespace assay {
namespace {

bool standsFor(const Type& a, const Type& b) {
  if (a.form == Type::Form::any || b.form == Type::Form::any) return true;
  const auto isReal = [](const Type& type) { return type.element.is(kReal | kQuantized); };
  return a.element == b.element || (isReal(a) && isReal(b) && (a.element.is(kQuantized) || b.element.is(kQuantized)));
}

std::optional<Finding> changeIn(Observable::Kind each, Observable::Kind count, const std::vector<const Type*>& was,
                                const std::vector<const Type*>& is, bool shapesCount) {
  const auto change = [](Observable value, const auto& got, const auto& want) {
    return Finding{.kind = FindingKind::changedSignature,
                   .value = std::move(value),
                   .difference = Difference{concat(got), concat(want)}};
  };
  if (was.size() != is.size()) return change({count}, is.size(), was.size());
  for (size_t i = 0; i < was.size(); ++i) {
    const bool referenceChanged = (was[i]->form == Type::Form::reference) != (is[i]->form == Type::Form::reference);
    if (!standsFor(*was[i], *is[i]) || (shapesCount && (was[i]->shape != is[i]->shape || referenceChanged)))
      return change({each, i}, *is[i], *was[i]);
  }
  return std::nullopt;
}

// Nothing if the functions can be compared.
std::optional<reports::Conclusion> checkSignatures(ir::Function before, ir::Function after,
                                                   const CompareOptions& options) {
  using Kind = Observable::Kind;
  const auto inputs =
      changeIn(Kind::argument, Kind::argumentCount, inputTypes(before), inputTypes(after), options.signaturesMayChange);
  const auto results = changeIn(Kind::result, Kind::resultCount, before.resultTypes(), after.resultTypes(), false);
  if (!inputs && !results) return std::nullopt;
  reports::Conclusion conclusion{.status = reports::Status::fail};
  if (inputs || options.signaturesMayChange) conclusion = reports::inconclusive(reports::Doubt::changedSignature);
  conclusion.example = {inputs ? *inputs : *results};
  return conclusion;
}

// The names of the ops that a function can run.
std::map<std::string_view, ir::Op> opsByName(ir::Function function) {
  std::map<std::string_view, ir::Op> ops;
  for (const Branch& branch : branchesOf(function)) {
    for (const ir::Op op : branch.block.ops()) ops.emplace(op.name(), op);
  }
  return ops;
}

// An unknown op that is gone while other kinds of op have appeared, if there is one. Those may well mean the same.
ir::Op loweredUnknownOp(ir::Function before, ir::Function after) {
  const auto was = opsByName(before);
  const auto is = opsByName(after);
  if (std::ranges::all_of(is, [&](const auto& entry) { return was.contains(entry.first); })) return {};
  for (const auto& [name, op] : was) {
    if (!is.contains(name) && isUninterpreted(op)) return op;
  }
  return {};
}

}  // namespace

Comparison compareFunctions(ir::Function before, ir::Function after, const CompareOptions& options,
                            ModuleCache& cache) {
  if (const std::optional<Error> fault = cache.verifier().faultOf(before)) return {reports::stoppedBy(*fault)};
  if (const std::optional<Error> fault = cache.verifier().faultOf(after)) return {reports::illFormed(*fault)};
  after = cache.conventions().aligned(before, after);
  if (std::optional<reports::Conclusion> changed = checkSignatures(before, after, options))
    return {std::move(*changed)};
  Comparison comparison = sample(before, after, options, cache);
  const ir::Op lowered =
      comparison.counterexample && options.uninterpreted ? loweredUnknownOp(before, after) : ir::Op();
  if (!lowered) return comparison;
  comparison.conclusion.status = reports::Status::inconclusive;
  comparison.conclusion.doubt = reports::Doubt::loweredOp;
  comparison.conclusion.loweredOp = lowered.name();
  comparison.counterexample.reset();
  return comparison;
}

}  // namespace assay
