#include "harness/suite/check.h"

#include <chrono>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Threading.h>

#include "harness/engines/backend.h"
#include "harness/engines/models.h"
#include "harness/suite/cases/kinds.h"
#include "harness/suite/cases/pass_lines.h"
#include "harness/suite/workers/pool.h"
#include "interpreter/read/formats.h"
#include "interpreter/value/file.h"
#include "reports/gate.h"

namespace assay {
namespace {

constexpr int kBackendRunsInCase = 4;  // in time: its own, and the search for the op that diverges
constexpr size_t kLongestSourceLine = 400;

// Gives a case that does not pass its source line, its manner and the command that runs it alone.
class Annotator {
 public:
  explicit Annotator(const CheckOptions& options) : commandFor_(options.commandFor) {}

  void operator()(CaseResult& result) {
    if (result.status == Status::pass) return;
    if (result.line > 0 && result.status != Status::skipped) {
      if (result.file != file_) load(result.file);
      if (std::cmp_less_equal(result.line, lines_.size())) result.source = lines_[result.line - 1];
    }
    result.manner = reports::mannerOf(result);
    if (commandFor_ && !result.excused) result.command = commandFor_(result.file, filterFor(result));
  }

 private:
  // The end of the id, which is the same from any folder.
  static std::string filterFor(const CaseResult& result) {
    const std::string name = llvm::sys::path::filename(result.file).str();
    const size_t start = std::min(result.id.find(name + "::"), result.id.rfind(name));
    if (start == std::string::npos) return "^" + llvm::Regex::escape(result.id) + "$";
    const std::string rest = result.id.substr(start + name.size());
    return llvm::Regex::escape(rest.empty() ? name : rest) + "$";
  }

  void load(const std::string& file) {
    file_ = file;
    lines_.clear();
    const std::string path = programOf(file);
    uint64_t size = 0;
    if (!llvm::sys::fs::is_regular_file(path) || llvm::sys::fs::file_size(path, size) ||
        std::cmp_greater(size, fileSizeLimit()))
      return;
    const ir::Source source = ir::openFile(path);
    if (ir::isBinary(source) || isTensorFlowModel(path)) return;
    for (const llvm::StringRef line : llvm::split(source.text, '\n'))
      lines_.emplace_back(line.trim().take_front(kLongestSourceLine));
  }

  decltype(CheckOptions::commandFor) commandFor_;
  std::string file_;
  std::vector<std::string> lines_;
};

void skip(CaseResult& result) {
  result.status = Status::skipped;
  result.reason = "it is only listed";
}

}  // namespace

reports::Report check(CheckOptions options, const CheckProgress& progress) {
  const auto start = std::chrono::steady_clock::now();
  Job job{.paths = findTests(options.paths),
          .find = options.surveys ? findSurveyCases : findCases,
          .options = std::move(options.cases),
          .selection = options.selection,
          .finish = Annotator(options),
          .workers = static_cast<int>(llvm::hardware_concurrency(options.workers).compute_thread_count()),
          .maxMemoryBytes = options.maxMemoryBytes};
  for (const std::string& path : options.paths) job.options.namedPaths.emplace(llvm::StringRef(path).rtrim('/'));
  if (options.surveys) std::erase_if(job.paths, [](const TestPath& test) { return !test.hiddenBecause.empty(); });
  if (options.passes) job.find = withDiffCases(std::move(job.find), *options.passes);
  if (options.lists) {
    job.find = [find = std::move(job.find)](const auto& path, const CaseOptions& cases, const CaseSink& sink) {
      find(path, cases, [&](const Case& found) { sink({found.id, found.file, found.line, skip}); });
    };
  }
  reports::Report report{
      .version = ASSAY_VERSION, .command = options.surveys ? "survey" : "check", .shard = job.selection.shard()};
  if (const auto& backend = job.options.backend) {
    report.backend = backend->name();
    report.backendVersion = backend->version();
    job.extraSeconds = kBackendRunsInCase * backend->longestRun();
  }
  const size_t files = job.paths.size();
  runJob(std::move(job), report, [&](size_t done) { progress(done, files, report); });
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace assay
