#include "harness/diff/programs.h"

#include <algorithm>
#include <chrono>

#include <llvm/Support/FileSystem.h>

#include "harness/diff/backend.h"
#include "harness/diff/compare.h"
#include "harness/diff/counterexample.h"
#include "harness/engines/passes.h"
#include "harness/engines/shell.h"
#include "harness/inputs/entry.h"
#include "interpreter/read/dumps.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"
#include "reports/json.h"

namespace assay {
namespace {

// The first of these that any function has decides the exit code.
constexpr std::array<std::pair<Status, ExitCode>, 6> kExitCodes{{{Status::fail, kExitFinding},
                                                                 {Status::crash, kExitInternal},
                                                                 {Status::invalid, kExitUsage},
                                                                 {Status::unsupported, kExitUnsupported},
                                                                 {Status::limit, kExitLimit},
                                                                 {Status::inconclusive, kExitInconclusive}}};

constexpr const char* kNothingToCompare = "there is nothing to compare with: give AFTER, --pass or --backend";

// A later form of the program.
struct Stage {
  std::string name;
  std::function<std::string(const std::string& previous)> text;
};

class ProgramDiff {
 public:
  ProgramDiff(const Arguments& arguments, const Console& console)
      : arguments_(arguments),
        console_(console),
        options_{.run = arguments.run, .ieee = arguments.floats == "ieee", .uninterpreted = arguments.uninterpreted} {}

  int run() {
    const auto start = std::chrono::steady_clock::now();
    std::string text = planStages();
    if (!arguments_.inputs.empty()) options_.inputs.emplace();
    for (const std::string& value : arguments_.inputs) options_.inputs->push_back(readInput(value));
    const ir::Module before = ir::load({nameOf(file_), text});
    const bool hasOneEntry = !arguments_.entry.empty() || options_.inputs || before.functions().empty();
    const std::vector<ir::Function> functions =
        hasOneEntry ? std::vector{findEntry(before, arguments_.entry)} : comparedFunctions(before);
    if (!arguments_.backend.empty()) compareBackend(functions);
    for (const Stage& stage : stages_) {
      text = stage.text(text);
      compareStage(stage, text, before, functions);
      if (report_.count(Status::fail) == 0) continue;
      if (stages_.size() > 1) console_.out(concat("the first to break the program: ", stage.name, "\n"));
      break;
    }
    report_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    report_.corpusSize = std::ssize(report_.cases);
    report_.sortCases();
    if (!arguments_.report.empty()) writeFile(arguments_.report, reports::reportToJson(report_));
    if (!arguments_.backend.empty() && report_.count(Status::crash) > 0) return kExitFinding;
    const auto* const code =
        std::ranges::find_if(kExitCodes, [&](const auto& row) { return report_.count(row.first) > 0; });
    return code == kExitCodes.end() ? kExitSuccess : code->second;
  }

 private:
  static std::string nameOf(const std::string& path) { return path == "-" ? "<stdin>" : path; }
  std::string read(const std::string& path) const { return path == "-" ? console_.in() : readFile(path); }

  // Returns the text of the first form.
  std::string planStages() {
    file_ = arguments_.program;
    if (!arguments_.backend.empty()) return read(file_);
    std::vector<std::string> files;
    for (const std::string& path : {arguments_.program, arguments_.after}) {
      if (llvm::sys::fs::is_directory(path)) {
        std::ranges::copy(dumpsIn(path), std::back_inserter(files));
      } else if (!path.empty()) {
        files.push_back(path);
      }
    }
    verify(!files.empty(), kNothingToCompare);
    verify(std::ranges::count(files, "-") < 2, "only one program can come from standard input");
    file_ = files[0];
    if (files.size() + arguments_.passes.size() == 1) return planDumps();
    for (const std::string& path : std::span(files).subspan(1))
      stages_.push_back({nameOf(path), [this, path](const std::string&) { return read(path); }});
    for (size_t i = 0; i < arguments_.passes.size(); ++i) {
      stages_.push_back({concat("pass ", i + 1, " (", arguments_.passes[i], ")"),
                         [this, words = splitWords(arguments_.passes[i])](const std::string& previous) {
                           return runPass(words, previous, arguments_.run.maxSeconds);
                         }});
    }
    return read(file_);
  }

  // The start of a log stands for the program after the last pass in it.
  std::string planDumps() {
    log_ = read(file_);
    const std::vector<ir::Dump> dumps = ir::dumpsOfLog(log_);
    verify(dumps.size() > 1, kNothingToCompare);
    const auto first = std::ranges::find(dumps, "", &ir::Dump::symbol);
    verify(dumps.end() - first > 1, "no dump in the log follows one of a module; use -mlir-print-ir-module-scope");
    const auto upTo = [this](std::string_view dump) { return log_.substr(0, dump.end() - log_.data()); };
    for (auto dump = first + 1; dump != dumps.end(); ++dump) {
      const std::string_view title = dump->title.empty() ? "the output" : dump->title;
      stages_.push_back({concat("dump ", dump - dumps.begin() + 1, " (", title, ")"),
                         [upTo, last = dump->text](const std::string&) { return upTo(last); }});
    }
    return upTo(first->text);
  }

  // Among several stages, one that cannot be read does not keep the others from being compared.
  void compareStage(const Stage& stage, const std::string& text, const ir::Module& before,
                    const std::vector<ir::Function>& functions) {
    const std::string suffix = stages_.size() > 1 ? " after " + stage.name : "";
    std::optional<ir::Module> after;
    try {
      after = ir::load({stage.name, text});
    } catch (const Error& error) {
      if (stages_.size() == 1) throw;
      return show(stage.name, runCase(failedCase(nameOf(file_) + suffix, nameOf(file_), error)));
    }
    for (const ir::Function function : functions) {
      const std::string name = concat("@", function.symbol(), suffix);
      CaseResult result{concat(nameOf(file_), "::", name), nameOf(file_), function.location().line};
      const ir::Function other = counterpart(function, before, *after);
      std::optional<Trial> finding;
      if (other) {
        finding = compareFunctions(function, other, options_, result);
      } else {
        result.status = Status::inconclusive;
        result.reason = "AFTER has no function of this name";
      }
      show(name, std::move(result));
      if (finding && !arguments_.repro.empty() && !wroteRepro_) writeRepro(*finding, function, other);
    }
  }

  void compareBackend(const std::vector<ir::Function>& functions) {
    Backend backend(arguments_.backend, arguments_.run.maxSeconds);
    report_.backend = backend.name();
    report_.backendVersion = backend.version();
    for (const ir::Function function : functions) {
      const std::string name = concat("@", function.symbol());
      CaseResult result{concat(nameOf(file_), "::", name), nameOf(file_), function.location().line};
      const std::optional<Trial> finding = compareWithBackend(backend, function, options_, result);
      show(name, std::move(result));
      if (finding && !arguments_.repro.empty() && !wroteRepro_) writeRepro(*finding, function, function);
    }
  }

  void show(const std::string& name, CaseResult result) {
    const bool isVerdict = result.status == Status::pass || result.status == Status::fail;
    console_.out(
        concat(name, ": ", isVerdict ? "" : concat(reports::statusName(result.status), ": "), result.reason, "\n"));
    (isVerdict || result.status == Status::inconclusive ? console_.out : console_.err)(result.detail);
    report_.cases.push_back(std::move(result));
  }

  void writeRepro(const Trial& finding, ir::Function before, ir::Function after) {
    try {
      writeFile(arguments_.repro, reproText(finding, before, after));
      wroteRepro_ = true;
    } catch (const Error& error) {
      if (error.kind != ErrorKind::unsupported) throw;
      console_.err(concat("warning: ", arguments_.repro, " is not written: ", error.message, "\n"));
    }
  }

  const Arguments& arguments_;
  const Console& console_;
  CompareOptions options_;
  std::string file_;
  std::string log_;
  std::vector<Stage> stages_;
  reports::Report report_{.version = kVersion, .command = "diff"};
  bool wroteRepro_ = false;
};

}  // namespace

int diffPrograms(const Arguments& arguments, const Console& console) { return ProgramDiff(arguments, console).run(); }

}  // namespace assay
