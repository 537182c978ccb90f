// Runs the trials that a search offers while the search goes on, on other threads where there are any. Each trial is
// completed in its turn, a number of trials later that the threads have no part in. So they change no outcome.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "interpreter/exec/context.h"

namespace assay {

// Which thread it is, and so whose modules it may use.
using Hand = size_t;
inline constexpr Hand kOwnHand = 0;

class Backlog {
 public:
  // Runs on the search's thread, and may offer more. Gives the trial's work.
  using Completion = std::function<int64_t()>;
  // Runs on any thread, and again on the search's if it raises an error on another.
  using Task = std::function<Completion(Hand)>;
  // Runs on a helping thread: gets ready for tasks, and calls `serve`. Its runs should ask `isClosed` whether to stop.
  using Helper = std::function<void(Hand, const std::function<bool()>& isClosed, const std::function<void()>& serve)>;

  // Unless it `lags`, each task is completed as it is offered.
  Backlog(const RunOptions& run, bool lags) : run_(run), lags_(lags) {}

  // Calls `search`, and ends once all that it offered is complete.
  void attend(const std::function<void()>& search, int64_t helpers, const Helper& helper);

  void offer(Task task);
  // After all the others, and on this thread.
  void runNow(const Task& task);
  // Returns whether any task was left.
  bool completeAll();

  int64_t size() const { return std::ssize(jobs_); }
  // A task that is not complete counts as a mean one.
  int64_t work() const { return work_ + size() * work_ / std::max<int64_t>(completed_, 1); }

 private:
  struct Job {
    Task task;
    Completion completion;
    bool isDone = false;
  };

  void serve(Hand hand);
  Job awaitOldest();
  void completeOldest();
  void complete(const Completion& completion);
  int64_t lag() const;

  const RunOptions& run_;
  bool lags_;
  int64_t completed_ = 0;
  int64_t work_ = 0;  // of those

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable done_;
  std::deque<Job> jobs_;
  size_t begun_ = 0;  // of those, from the oldest on
  std::atomic<bool> isClosed_ = false;
};

}  // namespace assay
