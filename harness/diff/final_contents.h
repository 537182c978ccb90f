// What a run leaves in its memref arguments and in globals, as values of its behavior. Only what one of two programs
// writes is compared, so that untouched memory does not pass for agreement.
#pragma once

#include <set>

#include "harness/diff/conventions.h"
#include "harness/diff/trial.h"

namespace assay {

// Adds what the run wrote.
void observeWrites(ir::Function function, Behavior& behavior);

// Takes what the exposure added off the end of an engine's results, and counts it as written.
void takeExposed(const Conventions::Exposure& exposure, Behavior& behavior);

// Adds to each run what only the other wrote or freed. A tensor that has become a memref may be overwritten, unless
// `bufferization.writable` forbids that.
void observeAlike(ir::Function before, ir::Function after, Trial& trial);

// A caller need not fill a buffer that a function only writes, or keep one that it leaves alone.
class NewReads {
 public:
  void add(const Trial& trial);
  // An argument whose given contents AFTER has read, though BEFORE read nothing of it on any input.
  std::optional<Observable> first() const;

 private:
  std::set<size_t> ofBefore_;
  std::set<size_t> ofAfter_;
};

// The result that shows a final value in a case; nothing for any other value.
std::optional<ir::Output> outputShowing(const Observable& value, ir::Function function);

}  // namespace assay
