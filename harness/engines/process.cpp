#include "harness/engines/process.h"

#include <array>
#include <chrono>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <llvm/ADT/StringRef.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/engines/engine.h"
#include "interpreter/value/error.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;
constexpr size_t kLongestLine = size_t{16} << 20;
constexpr std::streamoff kLogBytesShown = 1500;
constexpr int kExitNotStarted = 127;

[[noreturn]] void become(std::vector<std::string>& command, const std::string& log, int socket) {
  dup2(socket, STDIN_FILENO);
  dup2(socket, STDOUT_FILENO);
  dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  std::perror(words[0]);
  _exit(kExitNotStarted);
}

}  // namespace

LineProcess::LineProcess(std::vector<std::string> command, std::string log)
    : log_(std::move(log)), child_(Child::fork(command[0])) {
  if (child_.process == 0) become(command, log_, child_.socket);
}

LineProcess::~LineProcess() { child_.stop(); }

std::string LineProcess::lastWords() const {
  std::ifstream log(log_, std::ios::ate | std::ios::binary);
  log.seekg(std::max<std::streamoff>(0, log.tellg() - kLogBytesShown));
  const std::string tail{std::istreambuf_iterator<char>(log), {}};
  const llvm::StringRef words = llvm::StringRef(tail).trim();
  return words.empty() ? "" : "\n" + words.str();
}

// A program that has gone shows in the next read.
void LineProcess::writeLine(const std::string& line) {
  std::ignore = truncate(log_.c_str(), 0);
  send(child_.socket, (line + "\n").data(), line.size() + 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool LineProcess::receive() {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = recv(child_.socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count > 0) received_.append(buffer.data(), count);
  return count > 0;
}

std::string LineProcess::unread() {
  receive();
  return received_;
}

std::string LineProcess::readLine(const RunOptions& options) {
  const double seconds = options.maxSeconds;
  const Clock::time_point start = Clock::now();
  size_t end = 0;
  while ((end = received_.find('\n')) == std::string::npos) {
    checkCancelled(options);
    if (std::chrono::duration<double>(Clock::now() - start).count() > seconds) {
      throwError(ErrorKind::limit, {"gave no answer in ", seconds, " seconds (--timeout)", lastWords()});
    }
    if (received_.size() > kLongestLine) throwError(ErrorKind::internal, {"wrote a line of more than 16 MiB"});
    const bool ended = hasEnded(child_.process);
    pollfd socket{child_.socket, POLLIN, 0};
    if (poll(&socket, 1, kPollMilliseconds) > 0 && receive()) continue;
    if (ended) {
      const std::string end = child_.stop().text();
      throw Error(ErrorKind::internal, end + lastWords());
    }
    if (socket.revents != 0) poll(nullptr, 0, 1);  // Its output is closed, so it is about to end.
  }
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

}  // namespace assay
