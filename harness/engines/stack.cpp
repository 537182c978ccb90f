// A thread would give the stack too. But a host's callbacks expect their own thread, and with a second one every
// allocation pays for atomics.
#include "harness/engines/stack.h"

#include <exception>
#include <utility>

#include <llvm/ADT/ScopeExit.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "interpreter/value/error.h"

// AddressSanitizer must be told of a change of stacks. These are null in a process without it.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void**, const void*, size_t);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void*, const void**, size_t*);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace assay {
namespace {

// Only what is touched takes memory.
constexpr size_t kStackBytes = size_t{256} << 20;
constexpr size_t kGuardBytes = size_t{1} << 20;

struct Task {
  const std::function<void()>& work;
  std::exception_ptr failure;
};
thread_local Task* starting = nullptr;

void perform() {
  Task& task = *std::exchange(starting, nullptr);
  const void* callerStack = nullptr;
  size_t callerBytes = 0;
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(nullptr, &callerStack, &callerBytes);
  try {
    task.work();
  } catch (...) {
    task.failure = std::current_exception();
  }
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(nullptr, callerStack, callerBytes);
}

}  // namespace

void onLargeStack(const std::function<void()>& work) {
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throwError(ErrorKind::limit, {"there is no memory for a stack"});
  const llvm::scope_exit release([&] { munmap(stack, kStackBytes); });
  mprotect(stack, kGuardBytes, PROT_NONE);
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {stack, 0, kStackBytes};
  callee.uc_link = &caller;
  makecontext(&callee, perform, 0);

  Task task{work};
  starting = &task;
  void* frames = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(&frames, stack, kStackBytes);
  swapcontext(&caller, &callee);
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace assay
