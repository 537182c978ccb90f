// assay fuzz.
#include <algorithm>
#include <numeric>

#include "harness/cli/commands/commands.h"
#include "harness/cli/commands/comparing.h"
#include "harness/cli/interrupt.h"
#include "harness/engines/backend.h"
#include "harness/engines/shell.h"
#include "harness/fuzz/campaign.h"
#include "harness/suite/cases/discovery.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

using fuzz::Fate;

constexpr int64_t kProgressEvery = 100;
constexpr size_t kSeedsShown = 5;

struct Arguments : Limits {
  void define(Flags& flags) {
    flags.add("--dialect", dialect, "Of the generated programs").oneOf({"tf", "stablehlo"}).required();
    flags.add("--mutate", paths, "Change the cases there instead of generating").takes("PATH");
    flags.add("--type", types, "Generate only such elements, as f32").takes("NAME");
    const Flag pass = flags.add("--pass", passes, "Reads MLIR and writes MLIR").takes("COMMAND");
    flags.add("--backend", backend, "Runs the programs").takes("NAME").excludes(pass);
    flags.add("--count", count, "Programs to try, each with the next seed").positive().showsDefault();
    flags.add("--output-dir", outputDir, "Write the failures there").takes("DIR").required();
    comparing.define(flags);
    flags.addLimit("--max-trials", maxTrials, "Smaller programs that are tried for each failure");
    defineForRunning(flags);
  }

  std::string dialect;
  std::vector<std::string> paths;
  std::vector<std::string> types;
  std::vector<std::string> passes;
  std::string backend;
  int64_t count = 100;
  std::string outputDir;
  ComparingArguments comparing;
  int64_t maxTrials = 1000;
};

fuzz::Dialect dialectOf(const Arguments& arguments) {
  fuzz::Dialect dialect = arguments.dialect == "tf" ? fuzz::tfDialect() : fuzz::stablehloDialect();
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

int64_t total(const fuzz::Tally& tally) { return std::reduce(tally.counts.begin(), tally.counts.end()); }

std::string tallyText(const fuzz::Tally& tally) {
  return concat(counted(total(tally), "program"), ": ", tally[Fate::passed], " passed, ", tally[Fate::inconclusive],
                " inconclusive, ", tally[Fate::failed], " failed, ", tally[Fate::unsupported], " unsupported, ",
                tally[Fate::limit], " at a limit",
                tally[Fate::fault] == 0 ? "" : concat(", ", counted(tally[Fate::fault], "fault"), " of assay"), "\n");
}

std::string groupText(const fuzz::Group& group) {
  std::string text = concat(group.file, ": ", group.signature(), "\n");
  if (!group.ops.empty()) text += concat("  ", group.failure.text.substr(0, group.failure.text.find('\n')), "\n");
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
  if (result.shortened > 0) console.out(counted(result.shortened, "program") + " ran without some refused ops\n");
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
    if (const fuzz::Group* group = progress.newGroup) console.err(concat(group->file, ": ", group->signature(), "\n"));
    if (progress.fate >= Fate::limit) console.err(concat(progress.file, ": note: ", progress.reason, "\n"));
    const int64_t done = total(progress.tally);
    if (done % kProgressEvery == 0 && done < arguments.count) console.err(tallyText(progress.tally));
  };
  fuzz::CampaignOptions options{.dialect = dialect,
                                .count = arguments.count,
                                .outputDir = arguments.outputDir,
                                .maxTrials = arguments.maxTrials,
                                .command =
                                    [&](uint64_t seed) {
                                      return concat("assay fuzz", flags.deciding({"--seed", "--count", "--output-dir"}),
                                                    " --seed ", seed, " --count 1 --output-dir ",
                                                    shellQuoted(arguments.outputDir));
                                    },
                                .onProgress = onProgress};
  if (!arguments.paths.empty()) {
    for (const std::string& path : discover(arguments.paths)) options.cases.push_back(programOf(path));
    verify(!options.cases.empty(), "--mutate: there is no case");
  }
  Suspect suspect{
      .passes = commandPasses(arguments.passes), .run = arguments.run, .leeway = arguments.comparing.leeway()};
  std::optional<Backend> backend;
  if (!arguments.backend.empty()) suspect.backend = &backend.emplace(arguments.backend, suspect.run);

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
