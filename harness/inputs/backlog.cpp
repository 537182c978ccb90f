#include "harness/inputs/backlog.h"

#include <algorithm>

#include <llvm/ADT/ScopeExit.h>

#include "harness/engines/engine.h"
#include "harness/engines/stack.h"
#include "interpreter/math/cpu.h"

namespace assay {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls(50);
// The trials that wait hold memory, and are run in vain after a finding. Most findings come early.
constexpr int64_t kLeastLag = 2;
constexpr int64_t kMostLag = 24;
constexpr int64_t kTrialsPerLag = 2;
constexpr int64_t kMostWaitingWork = 50'000'000;

}  // namespace

void Backlog::attend(const std::function<void()>& search, int64_t helpers, const Helper& helper) {
  math::sideBySide(helpers + 1, [&](Hand hand) {
    if (hand != kOwnHand)
      return onLargeStack([&] { helper(hand, [&] { return isClosed_.load(); }, [&] { serve(hand); }); });
    const llvm::scope_exit close([&] {
      const std::lock_guard lock(mutex_);
      isClosed_ = true;
      offered_.notify_all();
    });
    search();
    // Even after a finding, since a helper may have begun them and so have added to the ops that ran.
    completeAll();
  });
}

int64_t Backlog::lag() const {
  const int64_t affordable = kMostWaitingWork * completed_ / std::max<int64_t>(work_, 1);
  return lags_ ? std::clamp(std::min(completed_ / kTrialsPerLag, affordable), kLeastLag, kMostLag) : 0;
}

void Backlog::offer(Task task) {
  std::unique_lock lock(mutex_);
  jobs_.push_back({std::move(task)});
  lock.unlock();
  offered_.notify_one();
  while (size() > lag()) completeOldest();
}

void Backlog::runNow(const Task& task) {
  completeAll();
  complete(task(kOwnHand));
}

bool Backlog::completeAll() {
  const bool hadAny = !jobs_.empty();
  while (!jobs_.empty()) completeOldest();
  return hadAny;
}

void Backlog::serve(Hand hand) {
  for (std::unique_lock lock(mutex_);;) {
    offered_.wait(lock, [&] { return isClosed_ || begun_ < jobs_.size(); });
    if (isClosed_) return;
    Job& job = jobs_[begun_++];
    lock.unlock();
    try {
      job.completion = job.task(hand);
    } catch (...) {
      job.completion = nullptr;
    }
    lock.lock();
    job.isDone = true;
    done_.notify_one();
  }
}

Backlog::Job Backlog::awaitOldest() {
  std::unique_lock lock(mutex_);
  while (!jobs_.front().isDone) {
    if (begun_ < jobs_.size()) {
      Job& job = jobs_[begun_++];
      lock.unlock();
      job.completion = job.task(kOwnHand);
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

void Backlog::completeOldest() {
  const Job job = awaitOldest();
  complete(job.completion ? job.completion : job.task(kOwnHand));
}

void Backlog::complete(const Completion& completion) {
  const int64_t work = completion();
  work_ += work;
  ++completed_;
}

}  // namespace assay
