#include "harness/engines/tool.h"

#include <array>
#include <chrono>
#include <csignal>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <poll.h>
#include <unistd.h>

#include "checkers/memory_file.h"
#include "harness/engines/child.h"

namespace assay {
namespace {

constexpr int kPollMilliseconds = 10;
constexpr int kPidfdOpen = 434;  // on every processor; the headers of an old kernel lack it

// LLVM's own time limit would take over SIGALRM, which is the host's.
bool endsInTime(pid_t process, const ToolOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  pollfd ending{static_cast<int>(syscall(kPidfdOpen, process, 0)), POLLIN, 0};
  const llvm::scope_exit release([&] { close(ending.fd); });
  while (!hasEnded(process)) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed.count() > options.seconds || (options.isCancelled && options.isCancelled())) return false;
    poll(&ending, 1, kPollMilliseconds);
  }
  return true;
}

}  // namespace

std::optional<std::string> findProgram(const std::string& name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  return path && llvm::sys::fs::can_execute(*path) ? std::optional(*path) : std::nullopt;
}

ToolRun runTool(const std::string& program, const std::vector<std::string>& words, std::string_view input,
                const ToolOptions& options) {
  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile err;
  const std::array paths{in.path(), out.path(), (options.mergesErrors ? out : err).path()};
  ToolRun run;
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(program, std::vector<llvm::StringRef>(words.begin(), words.end()), std::nullopt,
                               {paths[0], paths[1], paths[2]}, 0, &run.fault);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid) return {.code = -1, .fault = run.fault};
  run.wasStopped = !endsInTime(child.Pid, options);
  if (run.wasStopped) kill(child.Pid, SIGKILL);
  run.code = llvm::sys::Wait(child, std::nullopt, &run.fault).ReturnCode;
  run.output = out.contents();
  run.errors = err.contents();
  return run;
}

}  // namespace assay
