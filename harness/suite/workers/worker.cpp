#include "harness/suite/workers/worker.h"

#include <sys/socket.h>
#include <unistd.h>

#include "interpreter/read/source.h"
#include "reports/json.h"

namespace assay {
namespace {

class FileRun {
 public:
  FileRun(const Job& job, const Task& task, Claims claims, int socket)
      : job_(job), task_(task), test_(job.paths[task.path]), claimed_(claims[task.path]), socket_(socket) {}

  void run() {
    const std::string& path = test_.path;
    CaseOptions options = job_.options;
    options.beforeLoad = [this](const ir::Source& source) { beginStep({source.file, source.firstLine, 1}); };
    const CaseSink sink = [this](const Case& testCase) { take(testCase); };
    try {
      beginStep({path});
      if (!test_.hiddenBecause.empty()) {
        throw Error(
            ErrorKind::invalid,
            concat("this looks like a test, but is not run because ", test_.hiddenBecause, "; rename or move it"),
            {path});
      }
      job_.find(path, options, sink);
    } catch (...) {
      take(failedCase(path, path, currentError()));
    }
    post(Message::done, concat(digest_));
    flush();
  }

 private:
  void beginStep(const Location& location) {
    const auto fatal = task_.fatalSteps.find(++steps_);
    // The pool takes the first step for begun once it has handed out the file.
    if (steps_ > 1) {
      post(Message::step);
      flush();
    }
    if (fatal != task_.fatalSteps.end()) throw Error(fatal->second.kind, fatal->second.message, location);
  }

  void take(const Case& testCase) {
    const std::string id = test_.name + testCase.id.substr(test_.path.size());
    if (!job_.selection.passesFilter(id)) return;
    digest_ += hashOfId(id);
    size_t earlier = cases_++;
    if (!claimed_.compare_exchange_strong(earlier, cases_)) return;
    const bool isNew = cases_ > task_.delivered;
    if (!job_.selection.takes(id)) {
      if (isNew) post(Message::elsewhere, concat(hashOfId(id)));
      return;
    }
    Case guarded{id, testCase.file, testCase.line};
    guarded.run = [&](CaseResult& result) {
      beginStep({testCase.file, testCase.line, 1});
      if (isNew) testCase.run(result);
    };
    CaseResult result = runCase(guarded);
    if (!isNew) return;
    job_.finish(result);
    post(Message::result, reports::caseToJson(result));  // goes out with the next step
  }

  void post(Message kind, const std::string& text = "") { pending_ += static_cast<char>(kind) + text + "\n"; }

  void flush() {
    if (!std::cmp_equal(send(socket_, pending_.data(), pending_.size(), MSG_NOSIGNAL), pending_.size())) _exit(1);
    pending_.clear();
  }

  const Job& job_;
  const Task& task_;
  const TestPath& test_;
  std::atomic<size_t>& claimed_;
  int socket_;
  uint64_t digest_ = 0;
  size_t steps_ = 0;
  size_t cases_ = 0;
  std::string pending_;
};

}  // namespace

void serve(const Job& job, Task task, Claims claims, int socket) {
  do {
    FileRun(job, task, claims, socket).run();
    task = {};
  } while (recv(socket, &task.path, sizeof(task.path), MSG_WAITALL) == sizeof(task.path));
  _exit(0);
}

}  // namespace assay
