// A forked process that talks to its parent over a socket. It leads a process group, and dies with its parent.
#pragma once

#include <string>
#include <string_view>

#include <sys/types.h>

namespace assay {

// A process that has run out of stack or memory, where it cannot throw, exits with this.
inline constexpr int kExitExhausted = 4;

struct Child {
  struct End {
    // "exited with 1" or "died: Killed".
    std::string text() const;

    int code = -1;
    int signal = 0;
  };

  // Returns in both processes, each with its own end of the socket. `what` names the child in an error.
  static Child fork(std::string_view what);

  // Ends the child and all that it started.
  End stop();

  pid_t process = -1;  // 0 in the child, and -1 once it is stopped
  int socket = -1;
};

// Without reaping it, so that it can still be signalled.
bool hasEnded(pid_t process);

}  // namespace assay
