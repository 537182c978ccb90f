// assay diff.
#include "harness/diff/diff.h"

#include <algorithm>
#include <chrono>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/comparing.h"
#include "harness/cli/commands/modules.h"
#include "harness/engines/backend.h"
#include "harness/engines/commands.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/given.h"
#include "harness/inputs/samples.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/terminal.h"

namespace assay {
namespace {

using reports::Status;

constexpr const char* kOnSamples = "For a conversion, on its samples";
constexpr std::chrono::milliseconds kRedrawEvery(100);

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("BEFORE", program, "A program, or a folder of IR dumps; - is standard input").required();
    const Flag second = flags.add("AFTER", after, "A program, or a folder of IR dumps");
    const Flag pass = flags.add("--pass", passes, "Reads MLIR and writes AFTER; several run one after another")
                          .takes("COMMAND")
                          .excludes(second);
    flags.add("--backend", backend, "Compare with this backend's run of the program")
        .takes("NAME")
        .excludes(second)
        .excludes(pass);
    flags.add("--entry", entry, "The function to compare; all public ones by default");
    const Flag input =
        flags.add("--input", inputs, "An MLIR literal, or .npy, .npz and safetensors files").takes("VALUE");
    flags.add("--domain", domains, "The range that generated values of an input keep to, as in 0=-1:1 or floats=0:")
        .takes("INPUT=LOW:HIGH")
        .excludes(input);
    flags.add("--samples", samples, "Inputs to try and to search around: a file of arrays, or a folder of samples")
        .takes("PATH")
        .excludes(input);
    flags.add("--stream", stream, "Start each sample from the state that the last one left").listedUnder(kOnSamples);
    flags.add("--min-top1", minTop1, "The least share of top-1 agreement of each result").listedUnder(kOnSamples);
    flags.add("--min-sqnr", minSqnr, "The least SQNR of each result, in dB").listedUnder(kOnSamples);
    flags.add("--max-error-steps", maxErrorSteps, "The largest error of each quantized layer").listedUnder(kOnSamples);
    flags.add("--max-saturation", maxSaturation, "The largest share of a layer's elements that may saturate")
        .listedUnder(kOnSamples);
    comparing.define(flags);
    comparing.defineUninterpreted(flags);
    flags.add("--repro", repro, "Write a finding as a case").takes("FILE.mlir");
    flags.add("--report", report, "Write the JSON report").takes("FILE.json");
    flags.add("--html", html, "Write one self-contained page").takes("FILE.html");
    defineForRunning(flags);
  }

  std::string program;
  std::string after;
  std::vector<std::string> passes;
  std::string backend;
  std::string entry;
  std::vector<std::string> inputs;
  std::vector<std::string> domains;
  std::vector<std::string> samples;
  bool stream = false;
  double minTop1 = NAN;
  double minSqnr = NAN;
  double maxErrorSteps = NAN;
  double maxSaturation = NAN;
  ComparingArguments comparing;
  std::string repro;
  std::string report;
  std::string html;
};

// The first of these that any function has decides the exit code.
constexpr std::array<std::pair<Status, ExitCode>, 6> kExitCodes{{{Status::fail, kExitFinding},
                                                                 {Status::crash, kExitInternal},
                                                                 {Status::invalid, kExitUsage},
                                                                 {Status::unsupported, kExitUnsupported},
                                                                 {Status::limit, kExitLimit},
                                                                 {Status::inconclusive, kExitInconclusive}}};

int exitCodeOf(const reports::Report& report) {
  if (!report.backend.empty() && report.count(Status::crash) > 0) return kExitFinding;
  const auto* const code =
      std::ranges::find_if(kExitCodes, [&](const auto& row) { return report.count(row.first) > 0; });
  return code == kExitCodes.end() ? kExitSuccess : code->second;
}

reports::CaseResult show(const FunctionDiff& diff, const std::string& file, const Console& console) {
  const std::string name = nameOf(diff);
  reports::CaseResult result{concat(file, diff.function.empty() ? " after " : "::", name), file, diff.line};
  recordConclusion(diff.conclusion, result);
  const bool isVerdict = result.status == Status::pass || result.status == Status::fail;
  console.out(concat(name, ": ", isVerdict ? "" : concat(statusName(result.status), ": "), result.reason, "\n"));
  (isVerdict || result.status == Status::inconclusive ? console.out : console.err)(result.detail);
  return result;
}

// Their names are those of the first program.
void readGiven(const Arguments& arguments, const History& history, CompareOptions& options) {
  if (arguments.inputs.empty() && arguments.samples.empty()) return;
  const ir::Module before = ir::load(history.first);
  const ir::Function entry = findEntry(before, arguments.entry);
  if (!arguments.inputs.empty()) options.inputs = readInputs(arguments.inputs, entry);
  options.samples = readSamples(arguments.samples, entry);
}

DatasetOptions datasetOf(const Arguments& arguments, const Console& console) {
  const auto given = [](double limit) { return std::isnan(limit) ? std::nullopt : std::optional(limit); };
  DatasetOptions dataset{arguments.stream, given(arguments.maxErrorSteps), given(arguments.maxSaturation),
                         given(arguments.minSqnr), given(arguments.minTop1)};
  dataset.verify(!arguments.samples.empty() || !arguments.inputs.empty());
  verify(!dataset.isAsked() || arguments.backend.empty(),
         "a stream and limits on samples are for two models, not for a backend");
  if (!console.errIsTerminal) return dataset;
  dataset.onSample = [&console, drawn = std::chrono::steady_clock::now()](size_t done, size_t samples) mutable {
    if (done == samples) return console.err("\r\033[K");
    if (std::chrono::steady_clock::now() - drawn < kRedrawEvery) return;
    drawn = std::chrono::steady_clock::now();
    console.err(reports::progressText(done, samples, "samples"));
  };
  return dataset;
}

// A dump also has the small modules that made the inputs.
void keepThoseForInputs(const Arguments& arguments, std::vector<History>& histories) {
  std::optional<Error> first;
  std::erase_if(histories, [&](const History& history) {
    try {
      const ir::Module before = ir::load(history.first);
      const ir::Function entry = findEntry(before, arguments.entry);
      try {
        adoptInputs(entry, readInputs(arguments.inputs, entry));
        return false;
      } catch (const Error& error) {
        if (!first) first = error;
        return true;
      }
    } catch (const Error&) {
      return false;  // it may be the one, and comparing it tells why it cannot be read
    }
  });
  if (histories.empty()) throw Error(*first);
}

// Only a folder of XLA's dumps has more than one.
std::vector<History> historiesOf(const Arguments& arguments, const Console& console) {
  const auto open = [&](const std::string& path) { return openArgument(path, console); };
  if (!arguments.backend.empty()) return {{open(arguments.program)}};
  if (arguments.after.empty() && arguments.passes.empty()) {
    std::vector<History> dumped = xlaHistoriesIn(arguments.program);
    if (dumped.size() > 1 && !arguments.inputs.empty()) keepThoseForInputs(arguments, dumped);
    if (!dumped.empty()) return dumped;
  }
  return {historyOf({arguments.program, arguments.after}, commandPasses(arguments.passes), open)};
}

// Among several modules, one that cannot be read does not keep the others from being compared.
void follow(const History& history, bool isAmongSeveral, const Arguments& arguments, DiffOptions options,
            const Console& console) try {
  if (history.stages.empty())
    throw Error(ErrorKind::invalid, "the dump has no later form of this module", {history.first.file});
  readGiven(arguments, history, options.compare);
  const std::optional<size_t> broken = diff(history, options).brokenBy;
  const bool isOfDumps = arguments.after.empty() && arguments.passes.empty();
  if (broken && (isOfDumps || history.stages.size() > 1))
    console.out(concat("the first to break the program: ", history.stages[*broken].name, "\n"));
} catch (const Error& error) {
  if (!isAmongSeveral || error.location.file != history.first.file) throw;
  options.onProgress(
      {.line = error.location.line, .stage = history.first.file, .conclusion = reports::stoppedBy(error)});
}

int act(const Arguments& arguments, const Flags&, const Console& console) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<History> histories = historiesOf(arguments, console);
  const History* history = histories.data();

  reports::Report report{.version = ASSAY_VERSION, .command = "diff"};
  const auto onProgress = [&](const FunctionDiff& diff) {
    report.cases.push_back(show(diff, history->first.file, console));
    if (!diff.repro.empty()) writeFile(arguments.repro, diff.repro);
    if (diff.whyNoRepro)
      console.err(concat("warning: ", arguments.repro, " is not written: ", diff.whyNoRepro->message, "\n"));
  };
  DiffOptions options{.compare = {.run = arguments.run,
                                  .leeway = arguments.comparing.leeway(),
                                  .uninterpreted = arguments.comparing.uninterpreted,
                                  .domains = parseDomains(arguments.domains)},
                      .dataset = datasetOf(arguments, console),
                      .entry = arguments.entry,
                      .makesRepro = !arguments.repro.empty(),
                      .onProgress = onProgress};
  if (arguments.backend.empty()) {
    for (const History& each : histories) follow(*(history = &each), histories.size() > 1, arguments, options, console);
  } else {
    readGiven(arguments, *history, options.compare);
    Backend backend(arguments.backend, arguments.run);
    report.backend = backend.name();
    report.backendVersion = backend.version();
    diff(history->first, backend, options);
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  report.corpusSize = std::ssize(report.cases);
  report.sortCases();
  if (!arguments.report.empty()) writeFile(arguments.report, reportToJson(report));
  if (!arguments.html.empty()) writeFile(arguments.html, reportToHtml(report));
  return exitCodeOf(report);
}

}  // namespace

std::unique_ptr<Subcommand> diffCommand() { return commandOf(act); }

}  // namespace assay
