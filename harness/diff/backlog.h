// Runs the trials that a search offers while the search goes on, on other threads where there are any. Each trial is
// handed back in its turn, a number of trials later that the threads have no part in. So they change no outcome.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "harness/diff/pair.h"

namespace assay {

class Backlog {
 public:
  struct Recipient {
    // Whether it will keep the trial, which must then come from the pair's own modules.
    std::function<bool(const Trial&)> keeps;
    std::function<void(Trial)> take;
    std::function<bool()> isSettled;
  };
  // Makes a pair of copies that stop when they are cancelled, and lends it to `use`.
  using Lender = std::function<void(std::function<bool()> isCancelled, const std::function<void(Pair&)>& use)>;

  // Any thread may call `build`. Only the calling one uses the other arguments.
  Backlog(Pair& pair, Pair::Builder build, const RunOptions& run, Recipient recipient)
      : pair_(pair), build_(std::move(build)), run_(run), recipient_(std::move(recipient)) {}

  // Calls `search`, and ends once all that it offered has been tried. `lend` is called on each helping thread.
  void attend(const std::function<void()>& search, int64_t helpers, const Lender& lend);

  // Of a guessed input. Gives the work that this adds, in which a trial that is not back yet counts as a mean one.
  int64_t offer(Tensors leaves, uint64_t seed);

 private:
  struct Outcome {
    Trial trial;
    Pair::Experience experience;
    int64_t work = 0;
  };
  struct Job {
    Tensors leaves;
    uint64_t seed;
    Pair::Experience experience;
    bool isDone = false;
    bool isOfCopy = false;
    std::optional<Outcome> outcome;  // none if a helper failed at it
  };

  Outcome perform(Pair& pair, const Job& job) const;
  void serve(Pair& copy);
  Job awaitOldest();
  void deliverOldest();
  size_t lag() const;

  Pair& pair_;
  Pair::Builder build_;
  const RunOptions& run_;
  Recipient recipient_;
  int64_t delivered_ = 0;
  int64_t work_ = 0;  // of those
  int64_t charged_ = 0;

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable done_;
  std::deque<Job> jobs_;
  size_t begun_ = 0;  // of those, from the oldest on
  std::atomic<bool> isClosed_ = false;
};

}  // namespace assay
