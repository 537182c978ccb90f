#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <llvm/Support/Compiler.h>
#include <malloc.h>

#include "harness/cli/backstops.h"
#include "harness/cli/cli.h"
#include "harness/engines/stack.h"

namespace {

constexpr int kKeptBytes = 256 << 20;

}  // namespace

int main(int argc, char** argv) {
  // A write past the limit on file sizes then fails as on a full disk. Unlike SIG_IGN, tools do not inherit a handler.
  std::signal(SIGXFSZ, [](int) {});
  assay::exitWhenExhausted();
  // A model's next tensor then reuses the memory of one that has died, where fresh pages would each cost a fault.
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 8);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  int code = assay::kExitLimit;
  try {
    assay::onLargeStack([&] { code = assay::runCli({argv + 1, argv + argc}, assay::systemConsole()); });
  } catch (const assay::Error& error) {
    std::fputs(error.diagnostic().c_str(), stderr);
  }
  // All output is flushed, and taking the op tables apart would take as long as a small program. Only a proper exit
  // looks for leaks.
  if (!LLVM_ADDRESS_SANITIZER_BUILD) std::_Exit(code);
  return code;
}
