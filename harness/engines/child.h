// A forked process that talks to its parent over a socket. It leads a process group, and dies with its parent.
#pragma once

#include <string>
#include <string_view>

#include <sys/types.h>

namespace assay {

struct Child {
  // Returns in both processes, each with its own end of the socket. `what` names the child in an error.
  static Child fork(std::string_view what);

  // Ends the child and all that it started. Returns how it ended, as "exited with 1" or "died: Killed".
  std::string stop();

  pid_t process = -1;  // 0 in the child, and -1 once it is stopped
  int socket = -1;
};

// Without reaping it, so that it can still be signalled.
bool hasEnded(pid_t process);

}  // namespace assay
