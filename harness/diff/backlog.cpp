#include "harness/diff/backlog.h"

#include <algorithm>
#include <utility>

#include <llvm/ADT/ScopeExit.h>

#include "harness/engines/stack.h"
#include "interpreter/math/cpu.h"

namespace assay {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls(50);
// The trials that wait hold memory, and are run in vain after a finding. Most findings come early.
constexpr int64_t kLeastLag = 2;
constexpr int64_t kMostLag = 16;
constexpr int64_t kTrialsPerLag = 4;
constexpr int64_t kMostWaitingWork = 50'000'000;

}  // namespace

void Backlog::attend(const std::function<void()>& search, int64_t helpers, const Lender& lend) {
  std::vector<Pair::Reach> reaches(helpers);
  math::sideBySide(helpers + 1, [&](int64_t part) {
    if (part > 0) {
      const auto use = [&](Pair& copy) {
        serve(copy);
        reaches[part - 1] = copy.reach();
      };
      return onLargeStack([&] { lend([&] { return isClosed_.load(); }, use); });
    }
    const llvm::scope_exit close([&] {
      const std::lock_guard lock(mutex_);
      isClosed_ = true;
      offered_.notify_all();
    });
    search();
    // Even after a finding, since a helper may have begun them and so have added to the ops that ran.
    while (!jobs_.empty()) deliverOldest();
  });
  for (const Pair::Reach& reach : reaches) pair_.add(reach);
}

size_t Backlog::lag() const {
  const int64_t affordable = kMostWaitingWork * delivered_ / std::max<int64_t>(work_, 1);
  return std::clamp(std::min(delivered_ / kTrialsPerLag, affordable), kLeastLag, kMostLag);
}

int64_t Backlog::offer(Tensors leaves, uint64_t seed) {
  std::unique_lock lock(mutex_);
  jobs_.push_back({std::move(leaves), seed, pair_.experience()});
  lock.unlock();
  offered_.notify_one();
  while (jobs_.size() > lag()) deliverOldest();
  const int64_t expected = work_ + std::ssize(jobs_) * work_ / std::max<int64_t>(delivered_, 1);
  const int64_t added = std::max<int64_t>(expected - charged_, 0);
  charged_ += added;
  return added;
}

Backlog::Outcome Backlog::perform(Pair& pair, const Job& job) const {
  const llvm::scope_exit restore([&, own = std::exchange(pair.experience(), job.experience)] { pair.experience() = own; });
  pair.reseed(job.seed);
  const int64_t workBefore = pair.work();
  Trial trial = pair.attempt(job.leaves, build_, true);
  return {std::move(trial), pair.experience(), pair.work() - workBefore};
}

void Backlog::serve(Pair& copy) {
  for (std::unique_lock lock(mutex_);;) {
    offered_.wait(lock, [&] { return isClosed_ || begun_ < jobs_.size(); });
    if (isClosed_) return;
    Job& job = jobs_[begun_++];
    lock.unlock();
    std::optional<Outcome> outcome;
    try {
      outcome = perform(copy, job);
      // Objects such as datasets belong to the copy.
      for (Behavior* behavior : {&outcome->trial.before, &outcome->trial.after})
        behavior->arguments = behavior->results = {};
    } catch (...) {
      outcome.reset();
    }
    lock.lock();
    job.outcome = std::move(outcome);
    job.isDone = job.isOfCopy = true;
    done_.notify_one();
  }
}

Backlog::Job Backlog::awaitOldest() {
  std::unique_lock lock(mutex_);
  while (!jobs_.front().isDone) {
    if (begun_ < jobs_.size()) {
      Job& job = jobs_[begun_++];
      lock.unlock();
      job.outcome = perform(pair_, job);
      job.isDone = true;
    } else {
      done_.wait_for(lock, kBetweenPolls);
      lock.unlock();
      checkCancelled(run_);
    }
    lock.lock();
  }
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  --begun_;
  return job;
}

void Backlog::deliverOldest() {
  Job job = awaitOldest();
  if (recipient_.isSettled()) return;
  const bool isAgain = !job.outcome || (job.isOfCopy && recipient_.keeps(job.outcome->trial));
  Outcome outcome = isAgain ? perform(pair_, job) : std::move(*job.outcome);
  ++delivered_;
  work_ += outcome.work;
  pair_.experience().learn(job.experience, outcome.experience);
  pair_.reseed(job.seed);
  recipient_.take(std::move(outcome.trial));
}

}  // namespace assay
