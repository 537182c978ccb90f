#include "harness/fuzz/campaign/campaign.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include "harness/engines/stack.h"
#include "harness/fuzz/campaign/journal.h"
#include "harness/fuzz/campaign/triage.h"
#include "interpreter/math/cpu.h"
#include "interpreter/rewrite/comment.h"
#include "interpreter/value/file.h"

namespace assay::fuzz {
namespace {

// A program gets the lore of all rounds but its own and the one before, so no program depends on how threads fare.
constexpr int64_t kRound = 32;
// Of programs that are tried while an earlier failure is still being reduced.
constexpr int64_t kMostAhead = 2048;

// Threads try programs in any order. Their lessons are absorbed in the order of the seeds, and one thread at a time
// files their outcomes in that order.
class Campaign {
 public:
  Campaign(const Suspect& suspect, const CampaignOptions& options)
      : suspect_(suspect),
        options_(options),
        count_((options.count - options.shard.index + options.shard.count) / options.shard.count) {
    if (!options.cases.empty()) stock_.emplace(options.cases, options.dialect);
    addKnownGroups(groups_, suspect, options);
    rounds_[0] = rounds_[1] = std::make_shared<Lore>();
    journal_.emplace(options, [&](Journal::Entry entry) {
      absorb(entry.outcome.lesson);
      book(entry.outcome, entry.group ? &groups_.add(std::move(*entry.group)) : nullptr);
      begun_ = filed_ = absorbed_;
    });
  }

  CampaignResult run() {
    const bool isShared = suspect_.backend != nullptr && !options_.anotherBackend;
    math::sideBySide(std::clamp<int64_t>(count_ - begun_, 1, isShared ? 1 : math::threadsAtHand()), [&](int64_t part) {
      const llvm::scope_exit release([&] {
        const std::lock_guard lock(mutex_);
        isOver_ = true;
        changed_.notify_all();
      });
      try {
        onLargeStack([&] { work(part); });
      } catch (const Error&) {
        if (!isCancelled(suspect_.run)) throw;
      }
    });
    return {tally_, groups_.sorted(), filedLore_.refusals.refused, filedLore_.refusals.acceptedNames(),
            filedLore_.kept.size()};
  }

 private:
  void work(int64_t part) {
    Suspect suspect = suspect_;
    const std::unique_ptr<Engine> backend =
        part > 0 && suspect.backend != nullptr ? options_.anotherBackend() : nullptr;
    if (backend != nullptr) suspect.backend = backend.get();
    std::unique_lock lock(mutex_);
    while (!isOver_ && !isCancelled(suspect_.run)) {
      if (!isFiling_ && filed_ < absorbed_) {
        fileNext(suspect, lock);
      } else if (wantsMore() && rounds_.contains(begun_ / kRound) && begun_ - filed_ < kMostAhead) {
        tryNext(suspect, lock);
      } else if (filed_ == begun_) {
        return;
      } else {
        changed_.wait(lock);
      }
    }
  }

  bool wantsMore() const {
    return begun_ < count_ &&
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() < options_.seconds;
  }

  void tryNext(const Suspect& suspect, std::unique_lock<std::mutex>& lock) {
    const int64_t number = begun_++;
    const std::shared_ptr<const Lore> lore = rounds_[number / kRound];
    lock.unlock();
    const uint64_t seed = suspect.run.seed + number * options_.shard.count + options_.shard.index - 1;
    Outcome outcome = attemptProgram(seed, suspect, options_, stock_ ? &*stock_ : nullptr, *lore);
    lock.lock();
    outcomes_.emplace(number, std::move(outcome));
    while (outcomes_.contains(absorbed_)) absorb(outcomes_[absorbed_].lesson);
    changed_.notify_all();
  }

  void absorb(Lesson& lesson) {
    lore_.absorb(lesson);
    if (++absorbed_ % kRound != 0) return;
    rounds_.erase(absorbed_ / kRound - 1);
    rounds_[absorbed_ / kRound + 1] = std::make_shared<Lore>(lore_);
  }

  void fileNext(const Suspect& suspect, std::unique_lock<std::mutex>& lock) {
    Outcome outcome = std::move(outcomes_.extract(filed_).mapped());
    isFiling_ = true;
    lock.unlock();
    file(std::move(outcome), suspect);
    lock.lock();
    isFiling_ = false;
    ++filed_;
    changed_.notify_all();
  }

  void file(Outcome outcome, const Suspect& suspect) {
    Progress progress{outcome.fate, outcome.reason};
    Group* const group =
        outcome.guilt ? &fileFailure(groups_, *outcome.guilt, outcome.seed, suspect, options_) : nullptr;
    if (group != nullptr && group->seeds.empty()) progress.newGroup = group;
    if (outcome.fate != Fate::passed && outcome.fate != Fate::failed) {
      progress.file = pathOf(options_, outcome.fate == Fate::inconclusive ? "inconclusive" : "untested", outcome.seed);
      writeFile(progress.file, ir::commented(outcome.reason) + outcome.program);
    }
    if (!outcome.lesson.program.empty()) writeFile(pathOf(options_, "kept", outcome.seed), outcome.lesson.program);
    journal_->add(outcome, group);
    book(outcome, group);
    progress.tally = tally_;
    if (options_.onProgress) options_.onProgress(progress);
  }

  void book(Outcome& outcome, Group* group) {
    if (group != nullptr) group->seeds.push_back(outcome.seed);
    ++tally_.counts[static_cast<size_t>(outcome.fate)];
    tally_.shortened += outcome.isShortened ? 1 : 0;
    tally_.unchanged += outcome.isUnchanged ? 1 : 0;
    filedLore_.absorb(outcome.lesson);
  }

  const Suspect& suspect_;
  const CampaignOptions& options_;
  const int64_t count_;  // in this shard
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<Stock> stock_;

  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t begun_ = 0;
  int64_t absorbed_ = 0;
  int64_t filed_ = 0;
  bool isFiling_ = false;
  bool isOver_ = false;
  std::map<int64_t, Outcome> outcomes_;
  Lore lore_;
  std::map<int64_t, std::shared_ptr<const Lore>> rounds_;

  // Of the thread that is filing.
  std::optional<Journal> journal_;
  Groups groups_;
  Tally tally_;
  Lore filedLore_;
};

// A pass that fails on every program is a mistake, and no finding.
void tryOnNothing(const Suspect& suspect, const Pipelines& pipelines) {
  for (const std::shared_ptr<Pass>& pass : suspect.passes) pass->rewrite("module {\n}\n", suspect.run);
  for (const std::string& choice : std::set(pipelines.choices.begin(), pipelines.choices.end()))
    Recalled(pipelines.make({choice})).rewrite("func.func @main() {\n  return\n}\n", suspect.run);
}

}  // namespace

CampaignResult runCampaign(const Suspect& suspect, const CampaignOptions& options) {
  tryOnNothing(suspect, options.pipelines);
  const std::error_code code = llvm::sys::fs::create_directories(options.outputDir);
  verify(!code && llvm::sys::fs::is_directory(options.outputDir), "cannot make the folder ", options.outputDir);
  return Campaign(suspect, options).run();
}

}  // namespace assay::fuzz
