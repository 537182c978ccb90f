#include "harness/diff/docket.h"

#include <algorithm>
#include <utility>

#include <llvm/ADT/ScopeExit.h>

#include "harness/engines/stack.h"
#include "interpreter/math/cpu.h"

namespace assay {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls(50);

}  // namespace

void Docket::hear(int64_t threads, const std::function<Comparison(size_t)>& compare,
                  const std::function<void(Docket&)>& help, const std::function<void(size_t, Comparison)>& deliver) {
  math::sideBySide(std::clamp<int64_t>(static_cast<int64_t>(count_), 1, threads), [&](int64_t part) {
    if (part == 0) {
      const llvm::scope_exit close([&] { isClosed_ = true; });
      return lead(compare, deliver);
    }
    try {
      onLargeStack([&] { help(*this); });
    } catch (...) {
      if (!isClosed_.exchange(true)) throw;
    }
  });
}

std::optional<size_t> Docket::take() {
  const size_t number = taken_++;
  return number < count_ && !isClosed_ ? std::optional(number) : std::nullopt;
}

void Docket::give(size_t number, Comparison comparison) {
  const std::lock_guard lock(mutex_);
  done_.emplace(number, std::move(comparison));
  given_.notify_one();
}

void Docket::lead(const std::function<Comparison(size_t)>& compare,
                  const std::function<void(size_t, Comparison)>& deliver) {
  for (size_t next = 0; next < count_ && !isClosed_;) {
    std::unique_lock lock(mutex_);
    if (taken_ >= count_) given_.wait_for(lock, kBetweenPolls, [&] { return done_.contains(next); });
    const auto due = done_.extract(next);
    lock.unlock();
    if (due) {
      deliver(next++, std::move(due.mapped()));
    } else if (const std::optional<size_t> number = take()) {
      give(*number, compare(*number));
    } else {
      checkCancelled(run_);
    }
  }
}

}  // namespace assay
