#include "harness/reduce/pair_search.h"

#include <algorithm>

#include "harness/diff/counterexample.h"
#include "interpreter/rewrite/slice.h"

namespace assay {
namespace {

// A candidate may take this many times the original's steps, and the least in any case.
constexpr int64_t kHeadroom = 16;
constexpr int64_t kLeastSteps = 200'000;

}  // namespace

PairSearch::PairSearch(ir::Function before, ir::Function after, const Trial& trial, const CompareOptions& compare,
                       const ReduceOptions& options)
    : compare_(compare), options_(options) {
  const int64_t steps = trial.before.steps + trial.after.steps + (trial.before.work + trial.after.work) / kHeadroom;
  compare_.run.maxSteps = std::min(compare_.run.maxSteps, kLeastSteps + kHeadroom * steps);
  const Tensors inputs = failureFrom(trial, before).inputs;
  keep("start",
       {std::make_unique<Specimen>(ir::standaloneTextWithOrigins(before), inputs, compare_.run),
        std::make_unique<Specimen>(ir::standaloneTextWithOrigins(after), inputs, compare_.run,
                                   Specimen::Ending::mayFail)},
       trial);
}

bool PairSearch::hasBudget() const { return reduction_.trials < options_.maxTrials && !isCancelled(compare_.run); }

PairSearch::Specimens PairSearch::changed(const Change& change) const {
  Candidate before(*best_[0]);
  Candidate after(*best_[1]);
  change({&before, &after});
  // Both keep every input that either uses.
  const std::vector<size_t> usedBefore = before.usedInputs();
  auto [first, inputs] = before.finish(after.usedInputs());
  std::string second = after.finish(usedBefore).first;
  return {std::make_unique<Specimen>(std::move(first), inputs, compare_.run),
          std::make_unique<Specimen>(std::move(second), inputs, compare_.run, Specimen::Ending::mayFail)};
}

Comparison PairSearch::compare(const Specimens& pair) {
  ++reduction_.trials;
  compare_.inputs = pair[0]->inputs();
  ModuleCache cache;
  return compareFunctions(pair[0]->entry(), pair[1]->entry(), compare_, cache);
}

bool PairSearch::attempt(std::string_view step, const Change& change) {
  if (!hasBudget()) return false;
  Specimens pair;
  std::optional<Trial> trial;
  try {
    pair = changed(change);
    trial = compare(pair).counterexample;
    if (!trial) return false;
    const Failure failure = failureFrom(*trial, pair[0]->entry());
    if (!failure.isLike(reduction_.failure) || failure.fingerprint != reduction_.failure.fingerprint) return false;
  } catch (const Error&) {
    return false;
  }
  ++steps_;
  keep(step, std::move(pair), *trial);
  return true;
}

bool PairSearch::wouldAgree(const Change& change) {
  try {
    return hasBudget() && compare(changed(change)).conclusion.status == reports::Status::pass;
  } catch (const Error&) {
    return false;
  }
}

void PairSearch::keep(std::string_view step, Specimens pair, const Trial& trial) {
  best_ = std::move(pair);
  reduction_.failure = failureFrom(trial, best_[0]->entry());
  reduction_.text = headingOf(reduction_.failure, options_) + reproText(trial, best_[0]->entry(), best_[1]->entry());
  reduction_.ops = best_[0]->ops().size() + best_[1]->ops().size();
  if (options_.onProgress) options_.onProgress(step, reduction_);
}

}  // namespace assay
