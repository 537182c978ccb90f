// assay check and assay survey.
#include "harness/suite/check.h"

#include <chrono>

#include <llvm/ADT/StringExtras.h>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/comparing.h"
#include "harness/cli/commands/gate.h"
#include "harness/cli/interrupt.h"
#include "harness/engines/backend.h"
#include "harness/engines/shell.h"
#include "harness/engines/tool.h"
#include "reports/gate.h"
#include "reports/terminal.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kRedrawEvery(100);

struct SuiteArguments : Limits {
  void defineSuite(Flags& flags) {
    flags.add("PATH", paths, "Files, and folders to search").required();
    gate.define(flags);
    defineForRunning(flags);
    flags.addLimit("--max-memory-bytes", maxMemoryBytes, "Memory of one worker or tool");
  }

  std::vector<std::string> paths;
  GateArguments gate;
  int64_t maxMemoryBytes = CheckOptions().maxMemoryBytes;
};

struct SurveyArguments : SuiteArguments {
  void define(Flags& flags) { defineSuite(flags); }
};

struct CheckArguments : SuiteArguments {
  void define(Flags& flags) {
    defineSuite(flags);
    flags.add("--tool", tools, "Let RUN lines start COMMAND under NAME").takes("NAME=COMMAND");
    flags.add("--feature", features, "A feature for REQUIRES, UNSUPPORTED and XFAIL").takes("NAME");
    const Flag passes =
        flags.add("--diff", diff, "Also compare each pass that a RUN line pipes into FileCheck with its input");
    comparing.define(flags);
    comparing.defineUninterpreted(flags);
    flags.add("--backend", backend, "Run the cases on an adapter, or on NAME=COMMAND").takes("NAME").excludes(passes);
    flags.add("--list", lists, "Print the ids of the cases, and run none").listedUnder(Flags::kReporting);
  }

  std::vector<std::string> tools;
  std::vector<std::string> features;
  bool diff = false;
  ComparingArguments comparing;
  std::string backend;
  bool lists = false;
};

CaseOptions caseOptions(const CheckArguments& arguments) {
  CaseOptions options{.run = arguments.run, .features = {arguments.features.begin(), arguments.features.end()}};
  options.runAssay = runForRunLine;
  options.features.insert({"linux", "system-linux"});
  for (const std::string& tool : arguments.tools) {
    const auto [name, command] = llvm::StringRef(tool).split('=');
    verify(!name.empty() && !command.trim().empty(), "--tool takes NAME=COMMAND, got ", quoted(std::string_view(tool)));
    std::vector<std::string> words = splitWords(command);
    const std::optional<std::string> program = findProgram(words[0]);
    verify(program.has_value(), "--tool ", name.str(), ": there is no executable program ", words[0]);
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

reports::Report checkWithProgress(CheckOptions options, const Console& console) {
  const InterruptScope interrupts;
  const Clock::time_point start = Clock::now();
  Clock::time_point drawn = start;
  reports::Report report = check(std::move(options), [&](size_t done, size_t files, const reports::Report& soFar) {
    if (!console.errIsTerminal || Clock::now() - drawn < kRedrawEvery) return;
    drawn = Clock::now();
    console.err(reports::progressText(done, files, std::ssize(soFar.cases),
                                      std::ranges::count_if(soFar.cases, reports::isRed)));
  });
  if (drawn != start) console.err("\r\033[K");
  return report;
}

// `command` is check or survey, which differ only in what their cases are.
CheckOptions optionsOf(const char* command, const SuiteArguments& arguments, const Flags& flags, CaseOptions cases) {
  cases.run.isCancelled = isInterrupted;
  const auto commandFor = [command, deciding = flags.deciding()](const std::string& file, const std::string& filter) {
    return concat("assay ", command, " ", shellQuoted(file.starts_with('-') ? "./" + file : file), " --filter ",
                  shellQuoted(filter), deciding);
  };
  return {.paths = arguments.paths,
          .cases = std::move(cases),
          .workers = static_cast<int>(arguments.gate.jobs),
          .maxMemoryBytes = arguments.maxMemoryBytes,
          .commandFor = commandFor};
}

int actOnSurvey(const SurveyArguments& arguments, const Flags& flags, const Console& console) {
  return gate(arguments.gate, console, [&](const Selection& selection) {
    CheckOptions options = optionsOf("survey", arguments, flags, {.run = arguments.run});
    options.surveys = true;
    options.selection = selection;
    return checkWithProgress(std::move(options), console);
  });
}

reports::Report checkCases(const CheckArguments& arguments, const Selection& selection, const Flags& flags,
                           const Console& console) {
  CheckOptions options = optionsOf("check", arguments, flags, caseOptions(arguments));
  options.selection = selection;
  options.lists = arguments.lists;
  if (arguments.diff) {
    options.passes = {.run = arguments.run,
                      .leeway = arguments.comparing.leeway(),
                      .uninterpreted = arguments.comparing.uninterpreted};
  }
  return checkWithProgress(std::move(options), console);
}

int actOnCheck(const CheckArguments& arguments, const Flags& flags, const Console& console) {
  const auto run = [&](const Selection& selection) { return checkCases(arguments, selection, flags, console); };
  return arguments.lists ? list(arguments.gate, console, run) : gate(arguments.gate, console, run);
}

}  // namespace

std::unique_ptr<Subcommand> checkCommand() { return commandOf(actOnCheck); }
std::unique_ptr<Subcommand> surveyCommand() { return commandOf(actOnSurvey); }

}  // namespace assay
