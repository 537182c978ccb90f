#include "harness/workers/pool.h"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <list>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/workers/interrupt.h"
#include "harness/workers/worker.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/file.h"
#include "reports/json.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;
// The interpreter watches the time itself and gives a located error, so it gets to do that first.
constexpr double kGraceSeconds = 1.5;

struct Worker {
  pid_t process;
  int socket;
  Task task;
  size_t steps = 0;
  Clock::time_point stepStart = Clock::now();
  std::string received;
};

void limitResource(__rlimit_resource_t resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

// What the process holds of its data limit already, its stack included.
int64_t dataBytesInUse() {
  int64_t kibibytes = 0;
  llvm::StringRef(readFile("/proc/self/status")).split("VmData:").second.ltrim().consumeInteger(10, kibibytes);
  return kibibytes * 1024;
}

// Ends the worker and every tool that it started, and returns its wait status.
int stop(Worker& worker) {
  kill(-worker.process, SIGKILL);
  close(std::exchange(worker.socket, -1));
  int status = 0;
  waitpid(worker.process, &status, 0);
  return status;
}

class Pool {
 public:
  Pool(const Job& job, reports::Report& report) : job_(job), report_(report) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { std::ranges::for_each(workers_, stop); }

  void run(const std::function<void(size_t)>& progress) {
    while (!isInterrupted() && done_ < job_.paths.size()) {
      while (std::ssize(workers_) < job_.workers && next_ < job_.paths.size()) start({next_++});
      std::vector<pollfd> sockets;
      for (const Worker& worker : workers_) sockets.push_back({worker.socket, POLLIN, 0});
      poll(sockets.data(), sockets.size(), kPollMilliseconds);
      auto worker = workers_.begin();
      for (const pollfd& socket : sockets)
        worker = attend(*worker, socket.revents != 0) ? std::next(worker) : workers_.erase(worker);
      progress(done_);
    }
    report_.partial = done_ < job_.paths.size();
    report_.corpusDigest = digestText(digest_);
  }

 private:
  void start(Task task) {
    std::array<int, 2> ends{};
    const pid_t process = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
    if (process < 0) throwError(ErrorKind::limit, {"cannot start a worker: ", std::string_view(std::strerror(errno))});
    // Both sides make the group, so that it exists whichever runs first.
    setpgid(process, 0);
    close(ends[process == 0 ? 0 : 1]);
    if (process != 0) return workers_.push_back({process, ends[0], std::move(task)});
    becomeWorker(std::move(task), ends[1]);
  }

  [[noreturn]] void becomeWorker(Task task, int socket) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    for (const Worker& other : workers_) close(other.socket);
    limitResource(RLIMIT_DATA, static_cast<rlim_t>(job_.maxMemoryBytes) + dataBytesInUse());
    limitResource(RLIMIT_FSIZE, fileSizeLimit());
    serve(job_, std::move(task), socket);
  }

  // Returns whether the worker goes on.
  bool attend(Worker& worker, bool readable) {
    if (!readable) {
      const double seconds = job_.options.run.maxSeconds;
      if (std::chrono::duration<double>(Clock::now() - worker.stepStart).count() <=
          seconds + kGraceSeconds + job_.extraSeconds)
        return true;
      stop(worker);
      return replace(worker,
                     {ErrorKind::limit, concat("the case exceeds the limit of ", seconds, " seconds (--timeout)")});
    }
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(worker.socket, buffer.data(), buffer.size());
    if (count <= 0) {
      const int status = stop(worker);
      return replace(
          worker, {ErrorKind::internal, WIFSIGNALED(status)
                                            ? concat("the worker died: ", std::string_view(strsignal(WTERMSIG(status))))
                                            : concat("the worker exited with ", WEXITSTATUS(status))});
    }
    worker.received.append(buffer.data(), count);
    size_t start = 0;
    for (size_t end = 0; (end = worker.received.find('\n', start)) != std::string::npos; start = end + 1) {
      if (!receive(worker, static_cast<Message>(worker.received[start]),
                   worker.received.substr(start + 1, end - start - 1)))
        return false;
    }
    worker.received.erase(0, start);
    return true;
  }

  bool receive(Worker& worker, Message kind, const std::string& text) {
    if (kind == Message::step) {
      ++worker.steps;
      worker.stepStart = Clock::now();
    } else if (kind == Message::done) {
      ++done_;
      if (next_ == job_.paths.size()) {
        stop(worker);
        return false;
      }
      worker.task = {next_++};
      worker.steps = 0;
      send(worker.socket, &worker.task.path, sizeof(worker.task.path), MSG_NOSIGNAL);
    } else {
      ++worker.task.delivered;
      count(kind == Message::result ? hashOfId(report_.cases.emplace_back(reports::caseFromJson(text)).id)
                                    : std::stoull(text));
    }
    return true;
  }

  void count(uint64_t idHash) {
    ++report_.corpusSize;
    digest_ += idHash;
  }

  // Has a new worker go on with the file. If a worker dies at a step that it does not even run, the file is given up.
  bool replace(Worker& worker, const Error& cause) {
    if (worker.task.fatalSteps.emplace(worker.steps, cause).second) {
      start(std::move(worker.task));
    } else {
      const std::string& path = job_.paths[worker.task.path];
      count(hashOfId(report_.cases.emplace_back(runCase(failedCase(path + "::rest", path, cause))).id));
      ++done_;
    }
    return false;
  }

  const Job& job_;
  reports::Report& report_;
  std::list<Worker> workers_;
  size_t next_ = 0;
  size_t done_ = 0;
  uint64_t digest_ = 0;
};

}  // namespace

void runJob(Job job, reports::Report& report, const std::function<void(size_t)>& progress) {
  // Workers make the folder when a case first needs it.
  llvm::SmallString<128> scratch;
  llvm::sys::fs::createUniquePath("assay-%%%%%%%%%%%%%%%%", scratch, true);
  job.options.scratch = scratch.str();
  builtinOps();
  const InterruptScope interrupts;
  const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove_directories(scratch); });
  Pool(job, report).run(progress);
  report.sortCases();
}

}  // namespace assay
