#include "harness/reduce/search.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "harness/diff/subject.h"
#include "harness/inputs/entry.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

// A candidate may take this many times the original's steps, and the least in any case.
constexpr int64_t kHeadroom = 16;
constexpr int64_t kLeastSteps = 200'000;

uint64_t digestOf(std::string text, const Tensors& inputs) {
  for (const Tensor& input : inputs) {
    text += input.type().isPlain()
                ? concat(input, std::string_view(static_cast<const char*>(input.data()), input.byteSize()))
                : literalText(input);
  }
  return llvm::xxh3_64bits(text);
}

}  // namespace

ReductionSearch::ReductionSearch(ir::Function entry, Failure failure, const Suspect& suspect,
                                 const ReduceOptions& options)
    : suspect_(suspect),
      options_(options),
      best_(std::make_shared<Specimen>(ir::standaloneTextWithOrigins(entry), failure.inputs, suspect.run)) {
  ModuleCache cache;
  const Behavior behavior = Subject(entry, builtinOps(), cache).run(adoptInputs(entry, failure.inputs), suspect.run);
  oracleSteps_ = behavior.steps + behavior.work / kHeadroom;
  tried_.insert(digestOf(best_->text(), best_->inputs()));
  keep("start", std::move(failure));
}

bool ReductionSearch::hasBudget() const { return reduction_.trials < options_.maxTrials && !isCancelled(suspect_.run); }

RunOptions ReductionSearch::bounded() const {
  RunOptions options = suspect_.run;
  options.maxSteps = std::min(options.maxSteps, kLeastSteps + kHeadroom * oracleSteps_);
  return options;
}

bool ReductionSearch::attempt(std::string_view step, Blame blame, const std::function<void(Candidate&)>& change) {
  return attemptFrom(step, blame, *best_, change);
}

int64_t ReductionSearch::attemptLeast(std::string_view step, const Specimen& base, int64_t present,
                                      const std::function<void(Candidate&, int64_t)>& change) {
  int64_t refused = 0;
  while (present - refused > 1) {
    const int64_t half = (present - refused) / 2;
    const int64_t number = refused + std::min(half, std::max<int64_t>(refused, 1));
    const bool kept = attemptFrom(step, Blame::stays, base, [&](Candidate& candidate) { change(candidate, number); });
    (kept ? present : refused) = number;
  }
  return present;
}

bool ReductionSearch::attemptFrom(std::string_view step, Blame blame, const Specimen& base,
                                  const std::function<void(Candidate&)>& change) {
  if (!hasBudget()) return false;
  std::shared_ptr<const Specimen> specimen;
  std::optional<Failure> failure;
  uint64_t digest = 0;
  try {
    Candidate candidate(base);
    change(candidate);
    auto [text, inputs] = candidate.finish();
    digest = digestOf(text, inputs);
    const bool getsAnotherTry = blame == Blame::mayMove && blamedElsewhere_.erase(digest) > 0;
    if (!tried_.insert(digest).second && !getsAnotherTry) return false;
    specimen = std::make_shared<Specimen>(std::move(text), std::move(inputs), bounded());
    // Without results it would be no case, and engines refuse it.
    if (specimen->entry().resultTypes().empty() && !best_->entry().resultTypes().empty()) return false;
    ++reduction_.trials;
    failure = failureOf(specimen->entry(), specimen->inputs(), suspect_);
  } catch (const Error&) {
    return false;
  }
  const Failure& was = reduction_.failure;
  if (!failure || !failure->isLike(was) || failure->fingerprint != was.fingerprint) return false;
  if (failure->finding.op != was.finding.op && (blame == Blame::stays || !was.finding.value)) {
    if (was.finding.value) blamedElsewhere_.insert(digest);
    return false;
  }
  best_ = std::move(specimen);
  ++steps_;
  keep(step, std::move(*failure));
  return true;
}

void ReductionSearch::keep(std::string_view step, Failure failure) {
  reduction_.text = headingOf(failure, options_, suspect_.backend) + failure.caseText;
  reduction_.failure = std::move(failure);
  reduction_.ops = best_->ops().size();
  if (options_.onProgress) options_.onProgress(step, reduction_);
}

void forEachOp(const ReductionSearch& search, const std::function<void(ir::Op)>& reduce) {
  for (size_t end = SIZE_MAX; search.hasBudget(); --end) {
    const std::vector<ir::Op> ops = search.best().ops();
    end = std::min(end, ops.size());
    if (end == 0) return;
    reduce(ops[end - 1]);
  }
}

}  // namespace assay
