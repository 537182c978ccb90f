// Shares out numbered comparisons among threads, and hands them to the calling one in their order.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "harness/diff/compare.h"

namespace assay {

class Docket {
 public:
  Docket(size_t count, const RunOptions& run) : count_(count), run_(run) {}

  // Only `help` runs on the other threads, and only the calling one asks whether the run is cancelled.
  void hear(int64_t threads, const std::function<Comparison(size_t)>& compare, const std::function<void(Docket&)>& help,
            const std::function<void(size_t, Comparison)>& deliver);

  // For a helper. Nothing once all are taken.
  std::optional<size_t> take();
  void give(size_t number, Comparison comparison);
  bool isClosed() const { return isClosed_; }

 private:
  void lead(const std::function<Comparison(size_t)>& compare, const std::function<void(size_t, Comparison)>& deliver);

  size_t count_;
  const RunOptions& run_;
  std::atomic<size_t> taken_ = 0;
  std::atomic<bool> isClosed_ = false;
  std::mutex mutex_;
  std::condition_variable given_;
  std::map<size_t, Comparison> done_;
};

}  // namespace assay
