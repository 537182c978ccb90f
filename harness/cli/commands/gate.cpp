#include "harness/cli/commands/gate.h"

#include <cstdlib>

#include <llvm/Support/FileSystem.h>

#include "interpreter/value/file.h"
#include "reports/gate.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/matrix.h"
#include "reports/terminal.h"

namespace assay {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Bazel counts shards from 0, and wants a file touched as a sign that they are honoured.
std::optional<reports::Shard> chooseShard(const GateArguments& arguments) {
  if (!arguments.shard.empty()) return parseShard(arguments.shard);
  const std::string total = environment("TEST_TOTAL_SHARDS");
  if (total.empty() || !arguments.followsBazel) return std::nullopt;
  int index = 0;
  verify(!llvm::StringRef(environment("TEST_SHARD_INDEX")).getAsInteger(10, index),
         "TEST_SHARD_INDEX must be a number");
  if (const std::string sign = environment("TEST_SHARD_STATUS_FILE"); !sign.empty()) writeFile(sign, "");
  return parseShard(concat(index + 1, "/", total));
}

std::optional<reports::Baseline> readBaseline(const GateArguments& arguments) {
  const std::string& path = arguments.baseline;
  if (path.empty()) return std::nullopt;
  if (llvm::sys::fs::exists(path)) return reports::Baseline::parse(withoutByteOrderMark(readFile(path)), path);
  if (arguments.updateBaseline) return reports::Baseline();
  throw Error(ErrorKind::invalid, "there is no such baseline; --update-baseline creates it", {path});
}

class Gate {
 public:
  Gate(const GateArguments& arguments, const Console& console)
      : arguments_(arguments),
        console_(console),
        selection_(arguments.filter, chooseShard(arguments)),
        baseline_(readBaseline(arguments)) {}

  const Selection& selection() const { return selection_; }

  int conclude(reports::Report report) {
    const reports::Scope inScope = [&](const std::string& id) { return !report.partial && selection_.takes(id); };
    const std::vector<reports::Change> changes =
        baseline_ ? baseline_->compare(report, inScope) : std::vector<reports::Change>();
    reports::judgeRun(report, baseline_ ? &*baseline_ : nullptr);
    const std::vector<std::string> faults = report.faults;
    const bool updates = arguments_.updateBaseline && !report.partial && report.corpusSize > 0;
    if (updates) {
      baseline_->update(report, inScope);
      write(arguments_.baseline, report, [&](const reports::Report&) { return baseline_->text(); });
    }
    write(arguments_.report, report, reports::reportToJson);
    write(arguments_.html, report, reports::reportToHtml);
    write(arguments_.junit, report, reports::reportToJunit);
    console_.out(terminalText(report, changes));
    if (report.faults.size() > faults.size()) return kExitUsage;
    if (report.partial) return kExitInterrupted;

    if (updates) {
      console_.err(concat("note: ", arguments_.baseline, " now expects these results\n"));
      if (!baseline_->expectsAPass()) console_.err("warning: no case passes, so the gate stays red\n");
      return kExitSuccess;
    }
    for (const std::string& fault : faults) console_.err("assay: error: " + fault + "\n");
    if (report.unlistedPasses > 0) {
      console_.err(concat("note: ", arguments_.baseline, " does not list ",
                          counted(report.unlistedPasses, "passing case"),
                          ", whose loss it would miss; --update-baseline adds them\n"));
    }
    return reports::isGreen(report) ? kExitSuccess : kExitFinding;
  }

 private:
  // A file that cannot be written is a fault of the run, which the later ones show.
  void write(const std::string& path, reports::Report& report,
             const std::function<std::string(const reports::Report&)>& text) const {
    try {
      if (!path.empty()) writeFile(path, text(report));
    } catch (const Error& error) {
      console_.err(error.diagnostic());
      report.faults.push_back(concat(path, ": ", error.message));
    }
  }

  std::string terminalText(const reports::Report& report, const std::vector<reports::Change>& changes) const {
    const reports::Palette palette{console_.outIsTerminal && environment("NO_COLOR").empty() &&
                                   environment("TERM") != "dumb"};
    std::string text = baseline_          ? reports::changesText(changes, palette)
                       : isMatrix(report) ? reports::matrixText(report)
                                          : reports::problemsText(report, palette);
    text += reports::remarksText(report);
    if (report.command == "survey") text += reports::causesText(report);
    return text + reports::totalText(report, palette);
  }

  const GateArguments& arguments_;
  const Console& console_;
  Selection selection_;
  std::optional<reports::Baseline> baseline_;
};

}  // namespace

void GateArguments::define(Flags& flags) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    return flags.add(name, value, help).listedUnder(Flags::kReporting);
  };
  add("--report", report, "Write the JSON report").takes("FILE.json");
  add("--junit", junit, "Write JUnit XML").takes("FILE.xml");
  add("--html", html, "Write one self-contained page").takes("FILE.html");
  const Flag file = add("--baseline", baseline, "Succeed when every case does as it lists").takes("FILE");
  add("--update-baseline", updateBaseline, "Rewrite the baseline from this run").needs(file);
  add("--filter", filter, "Only the cases whose id contains a match").takes("REGEX");
  add("--shard", shard, "Only the I-th of N shards, from 1").takes("I/N");
  add("-j,--jobs", jobs, "Worker processes; one for each core by default").upTo(1024);
}

int gate(const GateArguments& arguments, const Console& console,
         const std::function<reports::Report(const Selection&)>& run) try {
  Gate gate(arguments, console);
  return gate.conclude(run(gate.selection()));
} catch (...) {
  const Error error = currentError();
  console.err(error.diagnostic());
  // The file of an earlier run may be green.
  if (!arguments.junit.empty()) writeFile(arguments.junit, reports::reportToJunit({.faults = {error.diagnostic()}}));
  return exitCodeOf(error.kind);
}

int list(const GateArguments& arguments, const Console& console,
         const std::function<reports::Report(const Selection&)>& run) {
  verify(arguments.baseline.empty() && arguments.junit.empty() && arguments.html.empty(),
         "--list judges nothing, so it takes no --baseline, --junit or --html");
  const reports::Report report = run(Selection(arguments.filter, chooseShard(arguments)));
  if (!arguments.report.empty()) writeFile(arguments.report, reports::reportToJson(report));
  for (const reports::CaseResult& found : report.cases) console.out(found.id + "\n");
  return report.partial ? kExitInterrupted : kExitSuccess;
}

}  // namespace assay
