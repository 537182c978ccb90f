// The limits where no error can be thrown: in the middle of an op, and inside MLIR. These end the process with a
// message and the exit code of a limit.
#pragma once

namespace assay {

// From now on, also in forked processes, at the end of the stack and when LLVM gets no memory.
void exitWhenExhausted();

// While it lives, when the process has worked for well over this long without starting another run.
class Watchdog {
 public:
  explicit Watchdog(double seconds);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();
};

}  // namespace assay
