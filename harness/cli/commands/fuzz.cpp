// assay fuzz.
#include <algorithm>
#include <numeric>
#include <utility>

#include <llvm/ADT/StringExtras.h>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/comparing.h"
#include "harness/cli/interrupt.h"
#include "harness/engines/backend.h"
#include "harness/engines/shell.h"
#include "harness/fuzz/campaign/campaign.h"
#include "harness/suite/cases/discovery.h"
#include "harness/suite/workers/selection.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

using fuzz::Fate;

constexpr int64_t kProgressEvery = 100;
constexpr size_t kSeedsShown = 5;

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("--dialect", dialect, "Of the generated programs").oneOf(fuzz::dialectNames()).required();
    flags.add("--mutate", paths, "Change the functions there instead of generating").takes("PATH");
    flags.add("--type", types, "Generate only such elements, as f32").takes("NAME");
    const Flag pass = flags.add("--pass", passes, "Reads MLIR and writes MLIR").takes("COMMAND");
    flags.add("--draw", choices, "Add a few of its lines to the command, others for each program")
        .takes("FILE")
        .needs(pass);
    flags.add("--evolve", evolves, "Keep the programs that are changed in a new way, and mutate them").needs(pass);
    flags.add("--witness", witnesses, "A backend that runs a report's program before and after the pass")
        .takes("NAME")
        .needs(pass);
    flags.add("--backend", backend, "Runs the programs").takes("NAME").excludes(pass);
    flags.add("--known", known, "The cases there show known bugs").takes("PATH");
    flags.add("--count", count, "Programs to try, each with the next seed: 100, or all that --seconds allows")
        .positive();
    flags.add("--seconds", seconds, "Begin no program after this time").positive();
    flags.add("--shard", shard, "Try only this part of the seeds").takes("I/N");
    flags.add("--resume", resumes, "Go on where the campaign in the output folder stopped");
    flags.add("--output-dir", outputDir, "Write the failures there").takes("DIR").required();
    comparing.define(flags);
    flags.addLimit("--max-trials", maxTrials, "Smaller programs that are tried for each failure");
    defineForRunning(flags);
  }

  int64_t programs() const { return count > 0 ? count : seconds == HUGE_VAL ? 100 : INT32_MAX; }

  std::string dialect;
  std::vector<std::string> paths;
  std::vector<std::string> types;
  std::vector<std::string> passes;
  std::string choices;
  bool evolves = false;
  std::vector<std::string> witnesses;
  std::string backend;
  std::vector<std::string> known;
  int64_t count = 0;
  double seconds = HUGE_VAL;
  std::string shard = "1/1";
  bool resumes = false;
  std::string outputDir;
  ComparingArguments comparing;
  int64_t maxTrials = 1000;
};

fuzz::Dialect dialectOf(const Arguments& arguments) {
  fuzz::Dialect dialect = fuzz::dialectNamed(arguments.dialect);
  std::set<std::string_view> known;
  for (const ElementType type : dialect.types) known.insert(type.name());
  std::string names;
  for (const std::string_view name : known) names += concat(names.empty() ? "" : ", ", name);
  for (const std::string& name : arguments.types)
    verify(known.contains(name), "--type: ", name, " is not one of ", names);
  if (!arguments.types.empty())
    std::erase_if(dialect.types,
                  [&](ElementType type) { return std::ranges::count(arguments.types, type.name()) == 0; });
  return dialect;
}

// The lines share one command, but for those that start with a bar.
Passes passesWith(const std::string& command, const std::vector<std::string>& lines) {
  std::vector<std::string> commands;
  bool isOpen = false;
  for (llvm::StringRef line : lines) {
    const bool isAlone = line.consume_front("|");
    if (!std::exchange(isOpen, !isAlone) || isAlone) commands.push_back(command);
    commands.back() += concat(" ", std::string_view(line.ltrim()));
  }
  return commandPasses(commands);
}

fuzz::Pipelines pipelinesOf(const Arguments& arguments) {
  if (arguments.choices.empty()) return {};
  verify(arguments.passes.size() == 1, "--draw needs exactly one --pass");
  fuzz::Pipelines pipelines{.make = std::bind_front(passesWith, arguments.passes[0])};
  const std::string text = readFile(arguments.choices);
  verify(text.find('\0') == std::string::npos, "--draw: ", arguments.choices, " is not UTF-8 text");
  for (const llvm::StringRef line : llvm::split(withoutByteOrderMark(text), '\n')) {
    if (!line.trim().empty() && !line.trim().starts_with('#')) pipelines.choices.push_back(line.trim().str());
  }
  verify(!pipelines.choices.empty(), "--draw: ", arguments.choices, " names no pass");
  return pipelines;
}

std::vector<std::string> programsUnder(const std::vector<std::string>& paths, std::string_view flag) {
  std::vector<std::string> files;
  if (paths.empty()) return files;
  for (const std::string& path : discover(paths)) files.push_back(programOf(path));
  verify(!files.empty(), flag, ": there is no case");
  return files;
}

int64_t total(const fuzz::Tally& tally) { return std::reduce(tally.counts.begin(), tally.counts.end()); }

std::string tallyText(const fuzz::Tally& tally) {
  return concat(counted(total(tally), "program"), ": ", tally[Fate::passed], " passed, ", tally[Fate::inconclusive],
                " inconclusive, ", tally[Fate::failed], " failed, ", tally[Fate::unsupported], " unsupported, ",
                tally[Fate::limit], " at a limit",
                tally[Fate::fault] == 0 ? "" : concat(", ", counted(tally[Fate::fault], "fault"), " of assay"), "\n");
}

std::string headingOf(const fuzz::Group& group) {
  return concat(group.file, ": ", group.isKnown ? "known: " : "", group.signature(), "\n");
}

std::string groupText(const fuzz::Group& group) {
  std::string text = headingOf(group);
  if (!group.detail.empty()) text += concat("  ", group.detail, "\n");
  text += concat("  ", counted(group.seeds.size(), "program"), ":");
  for (size_t i = 0; i < group.seeds.size() && i < kSeedsShown; ++i) text += concat(" ", group.seeds[i]);
  return text + (group.seeds.size() > kSeedsShown ? " ...\n" : "\n");
}

void show(const fuzz::CampaignResult& result, const std::string& outputDir, const Console& console) {
  for (const fuzz::Group& group : result.groups) console.out(groupText(group));
  if (!result.refused.empty()) {
    std::string lines;
    for (auto [op, reason] : result.refused) {
      std::ranges::replace(reason, '\n', ' ');
      lines += concat(op, ": ", reason, "\n");
    }
    const std::string file = outputDir + "/refused.txt";
    writeFile(file, lines);
    console.out(concat(file, ": ", counted(result.refused.size(), "form"), " of ops refused\n"));
  }
  const auto tell = [&](int64_t count, const char* what) {
    if (count > 0) console.out(concat(counted(count, "program"), what));
  };
  tell(result.tally.shortened, " ran without some refused ops\n");
  tell(result.tally.unchanged, " left unchanged by the drawn passes\n");
  tell(static_cast<int64_t>(result.kept), " kept for a new kind of change\n");
  console.out(concat(counted(result.opsTested, "kind"), " of op tested\n", tallyText(result.tally)));
}

int exitCodeOf(const fuzz::Tally& tally) {
  if (isInterrupted()) return kExitInterrupted;
  if (tally[Fate::fault] > 0) return kExitInternal;
  if (tally[Fate::failed] > 0) return kExitFinding;
  if (tally[Fate::limit] > 0) return kExitLimit;
  if (tally[Fate::passed] > 0) return kExitSuccess;
  return tally[Fate::inconclusive] > 0 ? kExitInconclusive : kExitUnsupported;
}

int act(const Arguments& arguments, const Flags& flags, const Console& console) {
  verify(!arguments.passes.empty() || !arguments.backend.empty(), "there is nothing to test: give --pass or --backend");
  const fuzz::Dialect dialect = dialectOf(arguments);
  const auto onProgress = [&](const fuzz::Progress& progress) {
    if (const fuzz::Group* group = progress.newGroup) console.err(headingOf(*group));
    if (progress.fate >= Fate::limit) console.err(concat(progress.file, ": note: ", progress.reason, "\n"));
    const int64_t done = total(progress.tally);
    if (done % kProgressEvery == 0 && done < arguments.programs()) console.err(tallyText(progress.tally));
  };
  // These change nothing in what becomes of a seed's program.
  const auto deciding = [&](std::vector<std::string> others) {
    others.insert(others.end(), {"--count", "--output-dir", "--seconds", "--resume", "--threads"});
    return flags.deciding(others);
  };
  const auto command = [&](uint64_t seed) {
    if (arguments.evolves || !arguments.choices.empty())
      return concat("assay fuzz", deciding({}), " --count ", seed - arguments.run.seed + 1, " --output-dir ",
                    shellQuoted(arguments.outputDir));
    return concat("assay fuzz", deciding({"--seed", "--shard"}), " --seed ", seed, " --count 1 --output-dir ",
                  shellQuoted(arguments.outputDir));
  };
  fuzz::CampaignOptions options{.dialect = dialect,
                                .cases = programsUnder(arguments.paths, "--mutate"),
                                .known = programsUnder(arguments.known, "--known"),
                                .pipelines = pipelinesOf(arguments),
                                .evolves = arguments.evolves,
                                .count = arguments.programs(),
                                .shard = parseShard(arguments.shard),
                                .seconds = arguments.seconds,
                                .outputDir = arguments.outputDir,
                                .resumes = arguments.resumes,
                                .settings = deciding({}),
                                .maxTrials = arguments.maxTrials,
                                .command = command,
                                .onProgress = onProgress};
  Suspect suspect{
      .passes = commandPasses(arguments.passes), .run = arguments.run, .leeway = arguments.comparing.leeway()};
  std::optional<Backend> backend;
  if (!arguments.backend.empty()) suspect.backend = &backend.emplace(arguments.backend, suspect.run);
  options.anotherBackend = [&] { return std::make_unique<Backend>(arguments.backend, suspect.run); };
  std::deque<Backend> witnesses;
  for (const std::string& witness : arguments.witnesses)
    options.witnesses.push_back(&witnesses.emplace_back(witness, suspect.run));

  const InterruptScope interrupts;
  suspect.run.isCancelled = isInterrupted;
  try {
    const fuzz::CampaignResult result = runCampaign(suspect, options);
    show(result, arguments.outputDir, console);
    return exitCodeOf(result.tally);
  } catch (const Error&) {
    if (!isInterrupted()) throw;
    return kExitInterrupted;
  }
}

}  // namespace

std::unique_ptr<Subcommand> fuzzCommand() { return commandOf(act); }

}  // namespace assay
