#include "harness/cli/interrupt.h"

namespace assay {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

InterruptScope::InterruptScope() {
  struct sigaction note{};
  note.sa_handler = [](int) { interrupted = 1; };
  sigaction(SIGINT, &note, &onInterrupt_);
  sigaction(SIGTERM, &note, &onTerminate_);
}

InterruptScope::~InterruptScope() {
  sigaction(SIGINT, &onInterrupt_, nullptr);
  sigaction(SIGTERM, &onTerminate_, nullptr);
  interrupted = 0;
}

bool isInterrupted() { return interrupted != 0; }

}  // namespace assay
