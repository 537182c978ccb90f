#include "harness/diff/counterexample.h"

#include <algorithm>

#include "harness/diff/final_contents.h"
#include "harness/inputs/shrink.h"
#include "interpreter/math/copy.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/comment.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"
#include "interpreter/value/objects.h"
#include "reports/finding.h"

namespace assay {
namespace {

constexpr int kMostTries = 60;
constexpr int64_t kMostWork = 20'000'000;

const Variable* variableIn(const Tensor& value) {
  const bool isState = value.type() == dtype::resource || value.type() == dtype::reference;
  return isState ? dynamic_cast<const Variable*>(value.handle().get()) : nullptr;
}

// BEFORE's value, with the elements of `own` where it is open.
Tensor filledIn(Tensor was, const Tensor& own) {
  if (was.type() != own.type() || was.shape() != own.shape() || was.type().storage() == Storage::handle) return own;
  const std::vector<Mark> marks = marksOf(was);
  for (int64_t at = 0; at < was.size(); ++at) {
    if (isOpen(marks[at])) math::copyRun(own, at, was, at, 1);
  }
  return was;
}

std::string textOf(const Trial& trial, ir::Function function, const Behavior& own) {
  for (const auto& [global, contents] : own.memory.presets) ir::initialize(global, contents);
  ir::CaseAttributes attributes;
  std::optional<ir::Copy> showing;
  const std::vector<size_t> positions = inputPositions(builtinOps(), function);
  for (size_t i = 0; i < trial.before.results.size(); ++i) {
    // What BEFORE leaves open, each side expects of itself.
    const Tensor& was = trial.before.results[i];
    const bool isPlain = was.type().storage() != Storage::handle;
    const Tensor promised = isPlain ? trial.before.find({Observable::Kind::result, i}) : was;
    attributes.expected.push_back(i < own.results.size() && isOpen(promised) ? filledIn(promised, own.results[i])
                                                                             : was);
  }
  for (size_t i = 0; i < positions.size(); ++i) {
    attributes.inputs.emplace_back(positions[i], trial.inputs[i]);
    const Variable* variable = variableIn(trial.before.arguments[i]);
    if (variable == nullptr || trial.finding.value != Observable{Observable::Kind::input, i}) continue;
    attributes.returnedVariables.emplace_back(positions[i], variable->value.type());
    attributes.expected.push_back(variable->value);
  }
  const std::optional<Observable>& value = trial.finding.value;
  if (value && value->kind != Observable::Kind::result && attributes.returnedVariables.empty()) {
    const std::optional<ir::Output> output = outputShowing(*value, function);
    const Tensor promised = trial.before.find(*value);
    if (!output || !promised) unsupported("a case cannot expect ", reports::observableText(*value));
    function = showing.emplace(ir::withOutputs(function, resultsAnd(function, {&*output, 1}))).function;
    attributes.expected.push_back(isOpen(promised) && own.find(*value) ? filledIn(promised, own.find(*value))
                                                                       : promised);
  }
  attributes.spreadsBuffers = own.memory.spread;
  for (size_t i = 0; i < trial.before.results.size(); ++i) {
    if (const ir::Op sizes = ir::sizesOfOutput(function, i))
      ir::initialize(sizes, fromVector(dtype::index, trial.before.results[i].shape()));
  }
  attributes.atol = trial.allowed;
  // For a quantized result it would count steps.
  if (value && value->position < attributes.expected.size() &&
      attributes.expected[value->position].type().is(kQuantized))
    attributes.atol = 0;
  attributes.signedZeros = trial.agreement == Agreement::special;
  return ir::caseText(function, attributes);
}

}  // namespace

Trial shrunk(Trial trial, Pair& pair, const Pair::Builder& build) {
  const int64_t lastWork = pair.work() + kMostWork;
  int tries = 0;
  const auto keep = [&](const Tensors& leaves) {
    ++tries;
    Trial next = pair.attempt(leaves, build, true);
    // Only two finite floats have an allowed error. Zeros would often turn one of them into a NaN that says less.
    const bool isAlike = next.standing == Trial::Standing::compared && next.agreement == trial.agreement &&
                         next.finding.kind == trial.finding.kind && (next.allowed > 0) == (trial.allowed > 0);
    if (isAlike) trial = std::move(next);
    return isAlike;
  };
  shrink(trial.leaves, keep, [&] { return tries < kMostTries && pair.work() < lastWork; });
  return trial;
}

reports::Example exampleOf(const Trial& trial) {
  const std::optional<Observable>& value = trial.finding.value;
  const auto in = [&](const Behavior& behavior) { return value ? behavior.find(*value) : Tensor(); };
  return {trial.finding, trial.inputs, in(trial.before), in(trial.after), trial.after.isOfEngine};
}

std::string caseText(const Trial& trial, ir::Function function) { return textOf(trial, function, trial.before); }

std::string reproText(const Trial& trial, ir::Function before, ir::Function after) {
  const std::string heading =
      concat(reports::kindName(trial.finding.kind), ": ", reports::findingText(trial.finding, trial.after.isOfEngine));
  if (before == after) return ir::commented("The backend fails this. " + heading) + caseText(trial, before);
  Conventions conventions;
  return concat("// BEFORE, which passes.\n", caseText(trial, before), "\n// -----\n\n",
                ir::commented("AFTER. " + heading), textOf(trial, conventions.aligned(before, after), trial.after));
}

}  // namespace assay
