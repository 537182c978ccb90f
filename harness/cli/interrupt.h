// Turns SIGINT and SIGTERM into a request to stop, so that a command can save its work and remove its files.
#pragma once

#include <csignal>

namespace assay {

// While it lives, such a signal only breaks off a wait and makes isInterrupted true.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  struct sigaction onInterrupt_{};
  struct sigaction onTerminate_{};
};

bool isInterrupted();

}  // namespace assay
