#include "harness/reduce/failure.h"

#include "harness/diff/compare.h"
#include "harness/diff/counterexample.h"
#include "harness/engines/fail_fast.h"
#include "harness/engines/messages.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/search.h"
#include "interpreter/read/literal.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/literal.h"
#include "reports/finding.h"

namespace assay {
namespace {

Tensors plainInputs(Tensors inputs) {
  for (Tensor& input : inputs) {
    if (input.type().storage() == Storage::handle) input = ir::parseLiteral(literalText(input));
  }
  return inputs;
}

Trial oracleTrial(ir::Function entry, const Tensors& inputs, const RunOptions& options) {
  Trial trial{.inputs = adoptInputs(entry, inputs)};
  ModuleCache cache;
  trial.before = Subject(entry, builtinOps(), cache).run(adoptInputs(entry, inputs), options);
  if (trial.before.error) throw Error(*trial.before.error);
  return trial;
}

Failure withCase(Failure failure, const Trial& trial, ir::Function entry) {
  failure.caseText = caseText(trial, entry);
  failure.inputs = plainInputs(trial.inputs);
  return failure;
}

// For a failure that any input shows.
Failure onAnyInput(Failure failure, ir::Function entry, const std::optional<Tensors>& inputs,
                   const RunOptions& options) {
  return withCase(std::move(failure), oracleTrial(entry, inputs ? *inputs : anyInputs(entry, options), options), entry);
}

std::optional<Failure> failureIn(const Comparison& comparison, ir::Function before, const CompareOptions& options,
                                 const Suspect& suspect) {
  using reports::Status;
  if (comparison.counterexample) return failureFrom(*comparison.counterexample, before);
  const reports::Conclusion& conclusion = comparison.conclusion;
  if (conclusion.status == Status::unsupported || conclusion.status == Status::limit ||
      (conclusion.status == Status::invalid && conclusion.error))
    throwError(conclusion.error->kind, conclusion.error->cause, {reasonOf(conclusion)});
  if (conclusion.status == Status::inconclusive && suspect.onInconclusive) suspect.onInconclusive(conclusion);
  if (conclusion.status != Status::fail) return std::nullopt;
  const Finding& finding = conclusion.example->finding;
  if (finding.kind == FindingKind::illFormed)
    return onAnyInput({finding, messages::fingerprint(finding.message), reports::findingText(finding)}, before,
                      options.inputs, options.run);
  const std::string text = reasonOf(conclusion);
  return onAnyInput({finding, messages::fingerprint(text), text}, before, options.inputs, options.run);
}

Failure breakdown(FindingKind kind, const Error& error) {
  if (error.kind == ErrorKind::limit) return {.finding = {.kind = FindingKind::hang}, .text = error.message};
  return {{.kind = kind, .message = error.message, .cause = error.cause},
          messages::fingerprint(error.message),
          error.message};
}

std::optional<Failure> failureOfPasses(ir::Function entry, const CompareOptions& options, const Suspect& suspect) {
  std::string text = ir::standaloneText(entry);
  std::optional<ir::Module> after;
  try {
    for (const std::shared_ptr<Pass>& pass : suspect.passes) text = pass->rewrite(text, options.run);
    after = ir::load({"<pass>", text});
  } catch (const Error& error) {
    if (error.kind == ErrorKind::unsupported) throw;
    return onAnyInput(breakdown(FindingKind::passFailure, error), entry, options.inputs, options.run);
  }
  ModuleCache cache;
  return failureIn(compareFunctions(entry, findEntry(*after, ""), options, cache), entry, options, suspect);
}

std::optional<Failure> failureOfBackend(ir::Function entry, CompareOptions options, const Suspect& suspect) {
  FailFast engine(*suspect.backend);
  options.engine = &engine;
  ModuleCache cache;
  const Comparison comparison = compareFunctions(entry, entry, options, cache);
  if (comparison.counterexample || !engine.breakdown()) return failureIn(comparison, entry, options, suspect);
  const auto& [error, inputs] = *engine.breakdown();
  return withCase(breakdown(FindingKind::crash, error), oracleTrial(entry, inputs, options.run), entry);
}

std::optional<Failure> failureOfTest(ir::Function entry, const CompareOptions& options, const Suspect& suspect) {
  const Finding finding{.kind = FindingKind::test};
  Failure failure =
      onAnyInput({.finding = finding, .text = reports::findingText(finding)}, entry, options.inputs, options.run);
  if (!suspect.test(failure.caseText, options.run)) return std::nullopt;
  return failure;
}

}  // namespace

bool Failure::isLike(const Failure& other) const {
  return finding.kind == other.finding.kind && finding.needsSpecial == other.finding.needsSpecial;
}

std::optional<size_t> Failure::result() const {
  if (finding.kind == FindingKind::changedSignature || !finding.value ||
      finding.value->kind != Observable::Kind::result)
    return std::nullopt;
  return finding.value->position;
}

std::string Failure::signature() const {
  return concat(reports::headline(finding), fingerprint.empty() ? "" : ": ", fingerprint);
}

Tensors anyInputs(ir::Function entry, const RunOptions& options) {
  if (std::optional<Tensors> inputs = inputsInAttributes(entry)) return std::move(*inputs);
  InputSearch search(entry, options);
  search.findFirst();
  return plainInputs(search.blueprint().build(search.best()));
}

Failure failureFrom(const Trial& trial, ir::Function entry) {
  Failure failure{
      .finding = trial.finding,
      .fingerprint = messages::fingerprint(trial.finding.message),
      .text = concat(reports::findingText(trial.finding, trial.after.isOfEngine), "\n", exampleText(exampleOf(trial)))};
  const std::vector<ir::Value> returned = entry.regions()[0].blocks().back().ops().back().operands();
  if (const std::optional<size_t> result = failure.result(); result && *result < returned.size()) {
    if (const ir::Op op = returned[*result].definingOp()) failure.finding.op = op.name();
  }
  return withCase(std::move(failure), trial, entry);
}

std::optional<Failure> failureOf(ir::Function entry, const std::optional<Tensors>& inputs, const Suspect& suspect) {
  const CompareOptions options{
      .run = suspect.run, .leeway = suspect.leeway, .isBrief = suspect.isBrief, .inputs = inputs};
  std::optional<Failure> failure = suspect.test                 ? failureOfTest(entry, options, suspect)
                                   : suspect.backend != nullptr ? failureOfBackend(entry, options, suspect)
                                                                : failureOfPasses(entry, options, suspect);
  // What cancelling does to the suspect looks like a crash or a hang.
  checkCancelled(suspect.run);
  return failure;
}

}  // namespace assay
