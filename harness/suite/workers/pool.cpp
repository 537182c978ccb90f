#include "harness/suite/workers/pool.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <list>
#include <thread>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/engines/child.h"
#include "harness/suite/workers/worker.h"
#include "interpreter/math/cpu.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/file.h"
#include "reports/json.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;
// The interpreter watches the time itself and gives a located error, so it gets to do that first.
constexpr double kGraceSeconds = 1.5;
// A helper must load the file too, so it joins only once the cases have taken a few times as long, and this long.
constexpr int kLoadsBeforeHelp = 4;
constexpr int64_t kCasesBeforeHelp = 2;
constexpr std::chrono::milliseconds kTimeBeforeHelp(30);
// Being woken for each quick case costs a tenth of it, so the pool lets their results gather.
constexpr size_t kCasesBeforeBatch = 4;
constexpr std::chrono::microseconds kPauseForBatch(200);

struct Worker {
  bool isStreaming() const { return std::cmp_greater(task.delivered, kCasesBeforeBatch) && lastStep < kPauseForBatch; }

  Child child;
  Task task;
  size_t steps = 1;
  Clock::time_point stepStart = Clock::now();
  Clock::duration lastStep{};
  std::string received;
};

// What has come in of a file that is not done.
struct Harvest {
  void count(uint64_t idHash) {
    if (size++ == 0) loaded = Clock::now();
    digest += idHash;
  }

  std::vector<size_t> cases;  // their places in the report
  int64_t size = 0;
  uint64_t digest = 0;
  std::optional<uint64_t> due;  // the digest, once a worker has seen all the cases
  Clock::time_point loaded;     // when its first case came in
  Clock::duration loading{};    // the step before that case
  bool isShared = false;
  bool mayBeShared = true;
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
  // Not readFile, whose limit is for the user's files.
  if (const auto status = llvm::MemoryBuffer::getFileAsStream("/proc/self/status"))
    (*status)->getBuffer().split("VmData:").second.ltrim().consumeInteger(10, kibibytes);
  return kibibytes * 1024;
}

class Pool {
 public:
  Pool(const Job& job, reports::Report& report) : job_(job), report_(report) {
    const size_t count = job.paths.size() + 1;
    void* const shared =
        mmap(nullptr, count * sizeof(claims_[0]), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw std::bad_alloc();
    claims_ = {static_cast<std::atomic<size_t>*>(shared), count};
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (Worker& worker : workers_) worker.child.stop();
    munmap(claims_.data(), claims_.size_bytes());
  }

  void run(const std::function<void(size_t)>& progress) {
    const auto& isCancelled = job_.options.run.isCancelled;
    while (!(isCancelled && isCancelled()) && done_ < job_.paths.size()) {
      while (std::ssize(workers_) < job_.workers && next_ < job_.paths.size()) start({next_++});
      if (std::ssize(workers_) < job_.workers) startHelper();
      if (std::ranges::all_of(workers_, &Worker::isStreaming)) std::this_thread::sleep_for(kPauseForBatch);
      std::vector<pollfd> sockets;
      for (const Worker& worker : workers_) sockets.push_back({worker.child.socket, POLLIN, 0});
      poll(sockets.data(), sockets.size(), kPollMilliseconds);
      auto worker = workers_.begin();
      for (const pollfd& socket : sockets) {
        if (worker->child.process >= 0) attend(*worker, socket.revents != 0);
        ++worker;
      }
      workers_.remove_if([](const Worker& each) { return each.child.process < 0; });
      progress(done_);
    }
    for (const auto& [path, harvest] : harvests_) bringIn(harvest);
    std::erase_if(report_.cases, [](const reports::CaseResult& result) { return result.id.empty(); });
    report_.partial = done_ < job_.paths.size();
    report_.corpusDigest = digestText(digest_);
  }

 private:
  void start(Task task) {
    const Child child = Child::fork("a worker");
    if (child.process == 0) becomeWorker(std::move(task), child.socket);
    workers_.push_back({child, std::move(task)});
  }

  void startHelper() {
    for (auto& [path, harvest] : harvests_) {
      if (!harvest.mayBeShared || harvest.due || harvest.size < kCasesBeforeHelp ||
          Clock::now() - harvest.loaded <
              std::max<Clock::duration>(kTimeBeforeHelp, kLoadsBeforeHelp * harvest.loading))
        continue;
      harvest.isShared = true;
      return start({path});
    }
  }

  [[noreturn]] void becomeWorker(Task task, int socket) noexcept {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    for (const Worker& other : workers_) close(other.child.socket);
    limitResource(RLIMIT_DATA, static_cast<rlim_t>(job_.maxMemoryBytes) + dataBytesInUse());
    limitResource(RLIMIT_FSIZE, fileSizeLimit());
    // Unless --threads says otherwise, the workers share the cores out.
    if (int64_t& threads = math::cpuUse().threads; threads == 0) {
      threads = std::max<int64_t>(math::coreCount() / std::min<int64_t>(job_.workers, std::ssize(job_.paths)), 1);
    }
    serve(job_, std::move(task), claims_, socket);
  }

  void attend(Worker& worker, bool readable) {
    if (!readable) {
      const double seconds = job_.options.run.maxSeconds;
      if (std::chrono::duration<double>(Clock::now() - worker.stepStart).count() <=
          seconds + kGraceSeconds + job_.extraSeconds)
        return;
      worker.child.stop();
      return replace(worker,
                     {ErrorKind::limit, concat("the case exceeds the limit of ", seconds, " seconds (--timeout)")});
    }
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(worker.child.socket, buffer.data(), buffer.size());
    if (count <= 0) {
      const Child::End end = worker.child.stop();
      if (end.code == kExitExhausted) return replace(worker, {ErrorKind::limit, "the case ran out of stack or memory"});
      return replace(worker, {ErrorKind::internal, "the worker " + end.text()});
    }
    worker.received.append(buffer.data(), count);
    size_t start = 0;
    for (size_t end = 0; worker.child.process >= 0 && (end = worker.received.find('\n', start)) != std::string::npos;
         start = end + 1)
      receive(worker, static_cast<Message>(worker.received[start]), worker.received.substr(start + 1, end - start - 1));
    worker.received.erase(0, start);
  }

  void receive(Worker& worker, Message kind, const std::string& text) {
    if (kind == Message::step) {
      worker.lastStep = Clock::now() - worker.stepStart;
      ++worker.steps;
      worker.stepStart = Clock::now();
      return;
    }
    const size_t path = worker.task.path;
    Harvest& harvest = harvests_[path];
    if (kind != Message::done) {
      if (harvest.size == 0) harvest.loading = worker.lastStep;
      ++worker.task.delivered;
      kind == Message::result ? keep(harvest, reports::caseFromJson(text)) : harvest.count(std::stoull(text));
    } else if (harvest.isShared) {
      harvest.due = std::stoull(text);
      worker.child.stop();
    } else {
      finish(path);
      return handOut(worker);
    }
    if (harvest.digest == harvest.due) {
      stopWorkersOn(path);
      finish(path);
    } else if (std::ranges::none_of(workers_, [&](const Worker& other) { return isOn(other, path); })) {
      redoAlone(path);
    }
  }

  void handOut(Worker& worker) {
    if (next_ == job_.paths.size()) return void(worker.child.stop());
    worker.task = {next_++};
    worker.steps = 1;
    worker.stepStart = Clock::now();
    send(worker.child.socket, &worker.task.path, sizeof(worker.task.path), MSG_NOSIGNAL);
  }

  static bool isOn(const Worker& worker, size_t path) { return worker.child.process >= 0 && worker.task.path == path; }

  void stopWorkersOn(size_t path) {
    for (Worker& worker : workers_) {
      if (isOn(worker, path)) worker.child.stop();
    }
  }

  void keep(Harvest& harvest, reports::CaseResult result) {
    harvest.count(hashOfId(result.id));
    harvest.cases.push_back(report_.cases.size());
    report_.cases.push_back(std::move(result));
  }

  void bringIn(const Harvest& harvest) {
    report_.corpusSize += harvest.size;
    digest_ += harvest.digest;
  }

  void finish(size_t path) {
    bringIn(harvests_.extract(path).mapped());
    ++done_;
  }

  // Where workers that shared a file have died, or have not seen the same cases in it.
  void redoAlone(size_t path) {
    stopWorkersOn(path);
    for (const size_t place : harvests_[path].cases) report_.cases[place] = {};  // dropped at the end
    harvests_[path] = {.mayBeShared = false};
    claims_[path] = 0;
    start({path});
  }

  // Has a new worker go on with the file. If a worker dies at a step that it does not even run, the file is given up.
  void replace(Worker& worker, const Error& cause) {
    const size_t path = worker.task.path;
    Harvest& harvest = harvests_[path];
    if (harvest.isShared) return redoAlone(path);
    harvest.mayBeShared = false;
    claims_[path] = 0;
    if (worker.task.fatalSteps.emplace(worker.steps, cause).second) return start(std::move(worker.task));
    const TestPath& test = job_.paths[path];
    keep(harvest, runCase(failedCase(test.name + "::rest", test.path, cause)));
    finish(path);
  }

  const Job& job_;
  reports::Report& report_;
  std::list<Worker> workers_;
  Claims claims_;
  std::map<size_t, Harvest> harvests_;  // by file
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
  const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove_directories(scratch); });
  report.cases.reserve(report.cases.size() + job.paths.size());
  Pool(job, report).run(progress);
  report.sortCases();
}

}  // namespace assay
