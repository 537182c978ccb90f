#include "harness/inputs/search.h"

#include <algorithm>

#include "harness/engines/engine.h"
#include "interpreter/ops/builtin.h"

namespace assay {
namespace {

constexpr int kMostTries = 1000;
// Failures in a row that have all been seen before.
constexpr int kMostRepeats = 200;
constexpr int kInertRepeats = 10;
constexpr int kTriesPerStart = 150;
constexpr int kBranchTries = 60;
constexpr int kTriesPerVariation = 8;
constexpr int64_t kMostWork = 20'000'000;
// A loop that its input makes endless costs this much, beyond running each op a few times.
constexpr int64_t kTrialSteps = 3'000;
constexpr int64_t kPatientSteps = 300'000;
constexpr int64_t kTrialCallDepth = 64;
constexpr int64_t kPatientCallDepth = 1'000;
constexpr int64_t kTrialTensorBytes = 16 << 20;

// Trials may make what the text declares, but no giant out of a generated size.
int64_t trialTensorBytes(const std::vector<Branch>& branches) {
  double most = kTrialTensorBytes;
  const auto note = [&](ir::Value value) {
    double bytes = 4 * sizeof(double);
    for (const int64_t extent : value.type().shape.value_or(Shape{}))
      bytes *= static_cast<double>(std::max<int64_t>(extent, 1));
    most = std::max(most, bytes);
  };
  for (const Branch& branch : branches) {
    std::ranges::for_each(branch.block.arguments(), note);
    for (const ir::Op op : branch.block.ops()) std::ranges::for_each(op.results(), note);
  }
  return static_cast<int64_t>(std::min(most, static_cast<double>(tensorLimits().bytes)));
}

int64_t trialSteps(const std::vector<Branch>& branches) {
  int64_t steps = kTrialSteps;
  for (const Branch& branch : branches) steps += 8 * std::ssize(branch.block.ops());
  return steps;
}

}  // namespace

InputSearch::InputSearch(ir::Function entry, RunOptions options, const Registry& registry)
    : InputSearch(entry, std::move(options), std::make_unique<Program>(registry)) {}

InputSearch::InputSearch(ir::Function entry, RunOptions options, std::unique_ptr<Program> program)
    : entry_(entry),
      options_(std::move(options)),
      program_(std::move(program)),
      blueprint_(entry, options_.vscale),
      mutator_(blueprint_.leaves(), entry, options_.seed),
      evidence_(entry),
      branches_(branchesOf(entry)),
      maxTensorBytes_(trialTensorBytes(branches_)),
      maxSteps_(trialSteps(branches_)),
      maxCallDepth_(kTrialCallDepth) {
  options_.print = nullptr;
  options_.onContradiction = nullptr;
}

bool InputSearch::hasBudget() const {
  const bool inert = std::ranges::all_of(blueprint_.leaves(), &Leaf::isInert);
  return tries_ < kMostTries && work_ < kMostWork &&
         (!found_.empty() || repeats_ < (inert ? kInertRepeats : kMostRepeats));
}

std::shared_ptr<const Attempt> InputSearch::attempt(const Tensors& trial) {
  checkCancelled(options_);
  RunOptions options = options_;
  options.maxSteps = std::min(options.maxSteps, maxSteps_);
  options.maxTensorBytes = std::min(options.maxTensorBytes, maxTensorBytes_);
  options.maxCallDepth = std::min(options.maxCallDepth, maxCallDepth_);
  auto result = std::make_shared<const Attempt>(
      *program_, entry_, [&] { return blueprint_.build(confined(trial, ranges_)); }, options, presetsState_);
  ++tries_;
  work_ += result->work;
  evidence_.add(*result);
  if (result->error) {
    const ErrorKind kind = result->error->kind;
    repeats_ = errorDigests_.insert(result->errorDigest()).second ? 0 : repeats_ + 1;
    if (!obstacle_ && (kind == ErrorKind::unsupported || kind == ErrorKind::internal)) obstacle_ = result->error;
  } else {
    const size_t before = reached_.size();
    reached_.insert(result->blocks.begin(), result->blocks.end());
    if (reached_.size() > before) found_.push_back(trial);
  }
  if (bestAttempt_ == nullptr ||
      (bestAttempt_->error && (!result->error || result->progress() > bestAttempt_->progress()))) {
    best_ = trial;
    bestAttempt_ = result;
  }
  return result;
}

// A repair that gets as far as the trial did is kept too, since several leaves may have to change before any helps.
bool InputSearch::climb(Tensors& trial, int tries) {
  std::shared_ptr<const Attempt> current = attempt(trial);
  for (; current->error && !trial.empty() && tries > 0 && hasBudget(); --tries) {
    if (current->error->kind == ErrorKind::unsupported && tries_ > kTriesPerVariation) break;
    Tensors repaired = mutator_.repaired(trial, *current);
    std::shared_ptr<const Attempt> next = attempt(repaired);
    if (next->error && next->progress() < current->progress()) continue;
    current = std::move(next);
    trial = std::move(repaired);
  }
  return !current->error;
}

bool InputSearch::findFirst() {
  const bool hasChoices = !blueprint_.leaves().empty();
  attempt(mutator_.fresh(3, 2, Flavor::ordinary));
  for (const auto& [extent, rank] : {std::pair(2, 1), {1, 0}, {4, 4}}) {
    if (hasChoices && found_.empty() && hasBudget()) attempt(mutator_.fresh(extent, rank, Flavor::tame));
  }
  for (int start = 0; hasChoices && found_.empty() && hasBudget() && !(obstacle_ && start > 0); ++start) {
    Tensors trial = start % 2 == 0 ? best_ : mutator_.fresh();
    climb(trial, kTriesPerStart);
  }
  // The function may just be long.
  if (found_.empty() && bestError()->kind == ErrorKind::limit) {
    maxSteps_ = kPatientSteps;
    maxCallDepth_ = kPatientCallDepth;
    bestAttempt_ = attempt(Tensors(best_));
  }
  return !found_.empty();
}

std::optional<Tensors> InputSearch::another(Flavor flavor) {
  for (int i = 0; i < kTriesPerVariation && !best_.empty(); ++i) {
    Tensors trial = mutator_.varied(found_[tries_ % found_.size()], *bestAttempt_, flavor);
    if (!attempt(trial)->error) return trial;
  }
  return std::nullopt;
}

void InputSearch::coverBranches(bool drawsSpecial) {
  if (best_.empty()) return;
  for (const Flavor flavor : {Flavor::hostile, drawsSpecial ? Flavor::special : Flavor::hostile}) {
    if (work_ < kMostWork / 20) attempt(mutator_.varied(best_, *bestAttempt_, flavor));
  }
  for (int i = 0; i < kBranchTries && hasBudget(); ++i) {
    const std::vector<Branch> missing = unreached();
    if (missing.empty()) return;
    const Flavor flavor = i % 4 == 3 ? Flavor::hostile : i % 4 == 1 ? Flavor::tame : Flavor::ordinary;
    Tensors trial =
        mutator_.varied(found_[i % found_.size()], *bestAttempt_, flavor, missing[i % missing.size()].chooser);
    climb(trial, kTriesPerVariation);
  }
}

std::vector<Branch> InputSearch::unreached() const {
  std::vector<Branch> missing = branches_;
  std::erase_if(missing, [&](const Branch& branch) {
    return reached_.contains(branch.block.impl()) || mayBeBypassed(branch, builtinOps());
  });
  return missing;
}

}  // namespace assay
