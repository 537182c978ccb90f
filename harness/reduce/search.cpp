#include "harness/reduce/search.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "harness/cli/arguments.h"
#include "harness/diff/subject.h"
#include "harness/inputs/entry.h"
#include "interpreter/ir/slice.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

// A candidate may take this many times the original's steps, and the least in any case.
constexpr int64_t kHeadroom = 16;
constexpr int64_t kLeastSteps = 200'000;

uint64_t digestOf(std::string text, const Tensors& inputs) {
  for (const Tensor& input : inputs) text += literalText(input);
  return llvm::xxh3_64bits(text);
}

std::string commented(std::string text) {
  std::ranges::replace(text, '\r', ' ');
  std::string comment;
  // The bar keeps a message from being read as a separator of modules.
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n'))
    comment += concat(line.ltrim().starts_with("--") ? "// | " : "// ", line.str(), "\n");
  return comment;
}

}  // namespace

ReductionSearch::ReductionSearch(ir::Function entry, Failure failure, const Suspect& suspect,
                                 const ReduceOptions& options)
    : suspect_(suspect),
      options_(options),
      best_(std::make_unique<Specimen>(ir::standaloneText(entry), failure.inputs, suspect.run)) {
  const Outcome outcome = Subject(entry, builtinOps()).run(adoptInputs(entry, failure.inputs), suspect.run);
  oracleSteps_ = outcome.steps + outcome.work / kHeadroom;
  tried_.insert(digestOf(best_->text(), best_->inputs()));
  keep("start", std::move(failure));
}

RunOptions ReductionSearch::bounded() const {
  RunOptions options = suspect_.run;
  options.maxSteps = std::min(options.maxSteps, kLeastSteps + kHeadroom * oracleSteps_);
  return options;
}

bool ReductionSearch::attempt(std::string_view step, Blame blame, const std::function<void(Candidate&)>& change) {
  return attemptProgram(step, blame, [&] {
    Candidate candidate(*best_);
    change(candidate);
    return candidate.finish();
  });
}

bool ReductionSearch::attemptProgram(std::string_view step, Blame blame,
                                     const std::function<std::pair<std::string, Tensors>()>& make) {
  if (!hasBudget()) return false;
  std::unique_ptr<Specimen> specimen;
  std::optional<Failure> failure;
  try {
    auto [text, inputs] = make();
    if (!tried_.insert(digestOf(text, inputs)).second) return false;
    specimen = std::make_unique<Specimen>(std::move(text), std::move(inputs), bounded());
    // Without results it would be no case, and engines refuse it.
    if (specimen->entry().resultTypes().empty() && !best_->entry().resultTypes().empty()) return false;
    ++reduction_.trials;
    failure = failureOf(specimen->entry(), specimen->inputs(), suspect_);
  } catch (const Error&) {
    return false;
  }
  const Failure& was = reduction_.failure;
  if (!failure || failure->kind != was.kind || failure->pattern != was.pattern) return false;
  if (failure->op != was.op && (blame == Blame::stays || !was.result)) return false;
  best_ = std::move(specimen);
  ++steps_;
  keep(step, std::move(*failure));
  return true;
}

void ReductionSearch::keep(std::string_view step, Failure failure) {
  std::string heading = concat(failure.kind, failure.op.empty() ? "" : " in ", failure.op, ": ", failure.text);
  if (!heading.ends_with('\n')) heading += '\n';
  if (!options_.command.empty()) heading += concat("Command: ", options_.command, "\n");
  heading += concat("Versions: assay ", kVersion);
  if (const Backend* backend = suspect_.backend) heading += concat("; ", backend->name(), " ", backend->version());
  reduction_.text = commented(heading) + failure.caseText;
  reduction_.failure = std::move(failure);
  reduction_.ops = best_->ops().size();
  if (options_.onProgress) options_.onProgress(step, reduction_);
}

}  // namespace assay
