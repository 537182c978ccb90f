#include "harness/cli/backstops.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include <llvm/Support/ErrorHandling.h>
#include <sys/time.h>
#include <unistd.h>

#include "harness/cli/cli.h"
#include "harness/engines/child.h"
#include "interpreter/exec/heartbeat.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::microseconds kTick(250'000);
// The interpreter looks at the clock between ops and gives a located error, so it gets to do that first.
constexpr std::chrono::seconds kGrace(1);
constexpr int64_t kLargestFrame = 1 << 20;

static_assert(kExitExhausted == kExitLimit);

[[noreturn]] void leave(std::string_view message) {
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(kExitLimit);
}

struct sigaction formerOnFault;

// Zero on a processor whose registers are not known here.
int64_t stackPointerOf([[maybe_unused]] const mcontext_t& registers) {
#ifdef __x86_64__
  return registers.gregs[REG_RSP];
#elif defined(__aarch64__)
  return static_cast<int64_t>(registers.sp);
#else
  return 0;
#endif
}

void onFault(int signal, siginfo_t* fault, void* context) {
  const bool wasSent = fault->si_code <= 0;
  const int64_t top = stackPointerOf(static_cast<ucontext_t*>(context)->uc_mcontext);
  if (!wasSent && top != 0 && std::abs(reinterpret_cast<int64_t>(fault->si_addr) - top) < kLargestFrame)
    leave("assay: error: calls, regions or values nest deeper than the stack holds\n");
  // Any other fault happens again on return.
  sigaction(signal, &formerOnFault, nullptr);
  if (wasSent) std::raise(signal);
}

struct {
  std::chrono::duration<double> limit;
  std::string message;
  uint64_t run;
  Clock::time_point start;
  int64_t ticks;
} watched;

void noteStart() {
  watched.run = runsStarted;
  watched.start = Clock::now();
  watched.ticks = 0;
}

// Ticks count processor time, so waiting for a tool is no overrun. The clock must agree, since threads tick faster.
void onTick(int /*signal*/) {
  if (watched.run != runsStarted) return noteStart();
  if (++watched.ticks * kTick > watched.limit && Clock::now() - watched.start > watched.limit) leave(watched.message);
}

void tickEvery(std::chrono::microseconds period) {
  const itimerval timer{{0, period.count()}, {0, period.count()}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

void exitWhenExhausted() {
  static std::array<char, 1 << 16> handlerStack;
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &formerOnFault);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { leave("assay: error: out of memory\n"); });
}

Watchdog::Watchdog(double seconds) {
  watched.limit = std::chrono::duration<double>(seconds) + kGrace;
  watched.message = concat("assay: error: the run exceeds the limit of ", seconds, " seconds (--timeout)\n");
  noteStart();
  std::signal(SIGVTALRM, onTick);
  tickEvery(kTick);
}

Watchdog::~Watchdog() { tickEvery({}); }

}  // namespace assay
