#include "harness/engines/child.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "interpreter/value/error.h"

namespace assay {

Child Child::fork(std::string_view what) {
  std::array<int, 2> ends{};
  const pid_t process = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? ::fork() : -1;
  if (process < 0) throwError(ErrorKind::limit, {"cannot start ", what, ": ", std::string_view(std::strerror(errno))});
  // Both sides make the group, so that it exists whichever runs first.
  setpgid(process, 0);
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::swap(ends[0], ends[1]);
  }
  close(ends[1]);
  return {process, ends[0]};
}

std::string Child::End::text() const {
  if (signal != 0) return concat("died: ", std::string_view(strsignal(signal)));
  return code < 0 ? "was stopped" : concat("exited with ", code);
}

Child::End Child::stop() {
  if (process < 0) return {};
  kill(-process, SIGKILL);
  close(std::exchange(socket, -1));
  int status = 0;
  waitpid(std::exchange(process, -1), &status, 0);
  return WIFSIGNALED(status) ? End{.signal = WTERMSIG(status)} : End{.code = WEXITSTATUS(status)};
}

bool hasEnded(pid_t process) {
  siginfo_t info{};
  return waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace assay
