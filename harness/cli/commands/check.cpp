// assay check and assay survey.
#include <chrono>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Threading.h>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/reporting.h"
#include "harness/engines/backend.h"
#include "harness/engines/shell.h"
#include "harness/engines/tool.h"
#include "harness/suite/cases/discovery.h"
#include "harness/suite/cases/kinds.h"
#include "harness/suite/cases/pass_lines.h"
#include "harness/suite/workers/pool.h"
#include "interpreter/value/file.h"
#include "reports/terminal.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kBackendRunsInCase = 4;  // in time: its own, and the search for the op that diverges
constexpr size_t kLongestSourceLine = 400;
constexpr std::chrono::milliseconds kRedrawEvery(100);

CaseOptions caseOptions(const Arguments& arguments) {
  CaseOptions options{.run = arguments.run, .features = {arguments.features.begin(), arguments.features.end()}};
  options.runAssay = runForRunLine;
  options.features.insert({"linux", "system-linux"});
  for (const std::string& tool : arguments.tools) {
    const auto [name, command] = llvm::StringRef(tool).split('=');
    verify(!name.empty() && !command.trim().empty(), "--tool takes NAME=COMMAND, got ", quoted(std::string_view(tool)));
    std::vector<std::string> words = splitWords(command);
    const std::optional<std::string> program = findProgram(words[0]);
    verify(program.has_value(), "--tool ", name.str(), ": there is no program ", words[0]);
    words[0] = *program;
    options.tools[name.str()] = std::move(words);
    options.features.insert(name.str());
  }
  if (!arguments.backend.empty()) {
    options.backend = std::make_shared<Backend>(arguments.backend, arguments.run);
    options.backend->stop();
  }
  return options;
}

// Gives a case that does not pass its source line and the command that runs it alone.
class Annotator {
 public:
  explicit Annotator(const Arguments& arguments) : command_(arguments.command) {
    for (const std::string& tool : arguments.tools) flags_ += " --tool " + shellQuoted(tool);
    if (!arguments.backend.empty()) flags_ += " --backend " + shellQuoted(arguments.backend);
    for (const std::string& feature : arguments.features) flags_ += " --feature " + shellQuoted(feature);
    const Arguments usual;
    const auto add = [&](const char* flag, auto value, auto fallback) {
      if (value != fallback) flags_ += concat(" ", flag, " ", value);
    };
    add("--seed", arguments.run.seed, usual.run.seed);
    add("--timeout", arguments.run.maxSeconds, usual.run.maxSeconds);
    add("--max-steps", arguments.run.maxSteps, usual.run.maxSteps);
    add("--max-call-depth", arguments.run.maxCallDepth, usual.run.maxCallDepth);
    add("--max-memory-bytes", arguments.maxMemoryBytes, usual.maxMemoryBytes);
    if (arguments.diff) flags_ += " --diff --floats " + arguments.floats;
    if (arguments.uninterpreted) flags_ += " --uninterpreted";
  }

  void operator()(CaseResult& result) {
    if (result.status == Status::pass || result.status == Status::skipped) return;
    const std::string name = result.id.substr(std::min(result.file.size(), result.id.size()));
    const std::string filter = name.empty() ? "" : " --filter " + shellQuoted(llvm::Regex::escape(name) + "$");
    result.command = concat("assay ", command_, " ", shellQuoted(result.file), filter, flags_);
    if (result.line <= 0) return;
    if (result.file != file_) load(result.file);
    if (std::cmp_less_equal(result.line, lines_.size())) result.source = lines_[result.line - 1];
  }

 private:
  void load(const std::string& file) {
    file_ = file;
    lines_.clear();
    const std::string path = programOf(file);
    uint64_t size = 0;
    if (llvm::sys::fs::file_size(path, size) || std::cmp_greater(size, fileSizeLimit())) return;
    const std::string text = readFile(path);
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      lines_.emplace_back(line.trim().take_front(kLongestSourceLine));
  }

  std::string command_;
  std::string flags_;
  std::string file_;
  std::vector<std::string> lines_;
};

}  // namespace

int checkCommand(const Arguments& arguments, const Console& console) {
  const Clock::time_point start = Clock::now();
  Reporting reporting(arguments, console);
  Job job{.paths = discover(arguments.paths),
          .find = arguments.command == "survey" ? findSurveyCases : findCases,
          .options = caseOptions(arguments),
          .selection = reporting.selection(),
          .finish = Annotator(arguments),
          .workers = static_cast<int>(llvm::hardware_concurrency(arguments.jobs).compute_thread_count()),
          .maxMemoryBytes = arguments.maxMemoryBytes};
  reports::Report report{.version = kVersion, .command = arguments.command, .shard = job.selection.shard()};
  if (arguments.diff)
    job.find = withDiffCases(
        std::move(job.find),
        {.run = arguments.run, .ieee = arguments.floats == "ieee", .uninterpreted = arguments.uninterpreted});
  if (const auto& backend = job.options.backend) {
    report.backend = backend->name();
    report.backendVersion = backend->version();
    job.extraSeconds = kBackendRunsInCase * backend->longestRun();
  }
  const size_t files = job.paths.size();
  Clock::time_point drawn = start;
  runJob(std::move(job), report, [&](size_t done) {
    if (!console.errIsTerminal || Clock::now() - drawn < kRedrawEvery) return;
    drawn = Clock::now();
    const int64_t cases = std::ssize(report.cases);
    console.err(
        reports::progressText(done, files, cases, cases - report.count(Status::pass) - report.count(Status::skipped)));
  });
  if (drawn != start) console.err("\r\033[K");
  report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return reporting.conclude(report);
}

}  // namespace assay
