// A thread would give the stack too. But a host's callbacks expect their own thread, and with a second one every
// allocation pays for atomics.
#include "harness/engines/stack.h"

#include <array>
#include <cstring>
#include <exception>
#include <memory>
#include <utility>

#include <pthread.h>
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

// A stack whose use went no deeper than this is kept for the thread's next call.
constexpr size_t kKeptBytes = size_t{1} << 20;
constexpr size_t kProbedWords = 512;

struct Unmap {
  void operator()(char* stack) const { munmap(stack, kStackBytes); }
};
using Stack = std::unique_ptr<char, Unmap>;

// It is no object with a destructor, since a host may call while its thread or the process ends.
pthread_key_t spareStack() {
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void* stack) { Unmap()(static_cast<char*>(stack)); });
    return key;
  }();
  return kKey;
}

Stack exchangeSpare(Stack stack) {
  Stack spare(static_cast<char*>(pthread_getspecific(spareStack())));
  pthread_setspecific(spareStack(), stack.release());
  return spare;
}

Stack takeStack() {
  if (Stack spare = exchangeSpare(nullptr)) return spare;
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throwError(ErrorKind::limit, {"there is no memory for a stack"});
  mprotect(stack, kGuardBytes, PROT_NONE);
  return Stack(static_cast<char*>(stack));
}

bool wentDeep(const Stack& stack) {
  static constexpr std::array<uint64_t, kProbedWords> kUntouched{};
  return std::memcmp(stack.get() + kStackBytes - kKeptBytes, kUntouched.data(), sizeof(kUntouched)) != 0;
}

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
  Stack stack = takeStack();
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {stack.get(), 0, kStackBytes};
  callee.uc_link = &caller;
  makecontext(&callee, perform, 0);

  Task task{work};
  starting = &task;
  void* frames = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(&frames, stack.get(), kStackBytes);
  swapcontext(&caller, &callee);
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
  if (!wentDeep(stack)) exchangeSpare(std::move(stack));
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace assay
