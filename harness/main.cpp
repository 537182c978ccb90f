#include <csignal>
#include <cstdlib>

#include <llvm/Support/thread.h>
#include <malloc.h>

#include "harness/cli/cli.h"

int main(int argc, char** argv) {
  // Room for the deepest calls and brackets that the limits can allow. Only what is touched takes memory.
  constexpr unsigned kStackBytes = 256U << 20;
  // A write past the limit on file sizes then fails as on a full disk. Unlike SIG_IGN, tools do not inherit a handler.
  std::signal(SIGXFSZ, [](int) {});
  // A second heap for that thread would grow by one system call for each page.
  mallopt(M_ARENA_MAX, 1);
  int code = 0;
  llvm::thread(std::optional(kStackBytes), [&] {
    code = assay::runCli({argv + 1, argv + argc}, assay::systemConsole());
  }).join();
  // All output is flushed, and taking the op tables apart would take as long as a small program.
  std::_Exit(code);
}
