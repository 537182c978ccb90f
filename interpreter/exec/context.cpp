#include "interpreter/exec/context.h"

#include <algorithm>
#include <chrono>

#include "interpreter/exec/heartbeat.h"
#include "interpreter/value/cause.h"

namespace assay {
namespace {

constexpr int64_t kStepsBetweenChecks = 1024;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

Context::Context(RunOptions options) : options_(std::move(options)), deadline_(now() + options_.maxSeconds) {
  ++runsStarted;
}

void Context::print(std::string_view text) const {
  if (options_.print) options_.print(text);
}

void Context::checkBudgets() {
  if (steps_ > options_.maxSteps) {
    throwError(ErrorKind::limit, Cause::steps,
               {"the run exceeds the limit of ", options_.maxSteps, " steps (--max-steps)"});
  }
  if (now() > deadline_) {
    throwError(ErrorKind::limit, Cause::seconds,
               {"the run exceeds the limit of ", options_.maxSeconds, " seconds (--timeout)"});
  }
  if (options_.isCancelled && options_.isCancelled()) throwError(ErrorKind::limit, Cause::cancelled, {"interrupted"});
  nextCheck_ = steps_ + std::min(kStepsBetweenChecks, options_.maxSteps - steps_) + 1;
}

std::shared_ptr<void>& Context::stateSlot(const void* key) {
  for (auto& [owner, state] : states_) {
    if (owner == key) return state;
  }
  return states_.emplace_back(key, nullptr).second;
}

}  // namespace assay
