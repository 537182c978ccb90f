#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "harness/cli/cli.h"

namespace {

// Room for the deepest calls and brackets that the limits can allow. Only what is touched takes memory.
constexpr size_t kStackBytes = size_t{256} << 20;
constexpr size_t kGuardBytes = size_t{1} << 20;
constexpr int kKeptBytes = 256 << 20;

std::vector<std::string> arguments;

// All output is flushed by then, and taking the op tables apart would take as long as a small program.
void runAndExit() { std::_Exit(assay::runCli(std::move(arguments), assay::systemConsole())); }

}  // namespace

// A thread would give the large stack too, but with a second thread every allocation and shared tensor pays for
// atomics.
int main(int argc, char** argv) {
  arguments.assign(argv + 1, argv + argc);
  // A write past the limit on file sizes then fails as on a full disk. Unlike SIG_IGN, tools do not inherit a handler.
  std::signal(SIGXFSZ, [](int) {});
  // A model's next tensor then reuses the memory of one that has died, where fresh pages would each cost a fault.
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 8);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  ucontext_t context{};
  if (stack != MAP_FAILED && mprotect(stack, kGuardBytes, PROT_NONE) == 0 && getcontext(&context) == 0) {
    context.uc_stack = {stack, 0, kStackBytes};
    makecontext(&context, runAndExit, 0);
    setcontext(&context);
  }
  std::perror("assay: error: cannot make a stack");
  return assay::kExitLimit;
}
