// assay fuzz.
#include <algorithm>

#include <llvm/Support/FileSystem.h>

#include "harness/cli/commands/commands.h"
#include "harness/engines/interrupt.h"
#include "harness/engines/passes.h"
#include "harness/engines/shell.h"
#include "harness/fuzz/campaign.h"
#include "harness/fuzz/generate.h"
#include "harness/fuzz/mutate.h"

namespace assay {
namespace {

using Outcome = fuzz::Campaign::Outcome;

constexpr int64_t kProgressEvery = 100;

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

std::string commandFor(const Arguments& arguments, uint64_t seed) {
  std::string line = "assay fuzz --dialect " + arguments.dialect;
  for (const std::string& path : arguments.paths) line += " --mutate " + shellQuoted(path);
  for (const std::string& type : arguments.types) line += " --type " + shellQuoted(type);
  for (const std::string& pass : arguments.passes) line += " --pass " + shellQuoted(pass);
  if (!arguments.backend.empty()) line += " --backend " + shellQuoted(arguments.backend);
  return concat(line, arguments.floats == "ieee" ? " --floats ieee" : "", " --seed ", seed, " --count 1 --output-dir ",
                shellQuoted(arguments.outputDir));
}

int exitCodeOf(const fuzz::Campaign& campaign) {
  if (isInterrupted()) return kExitInterrupted;
  if (campaign.count(Outcome::fault) > 0) return kExitInternal;
  if (campaign.count(Outcome::failed) > 0) return kExitFinding;
  if (campaign.count(Outcome::limit) > 0) return kExitLimit;
  if (campaign.count(Outcome::passed) > 0) return kExitSuccess;
  return campaign.count(Outcome::inconclusive) > 0 ? kExitInconclusive : kExitUnsupported;
}

}  // namespace

int fuzzCommand(const Arguments& arguments, const Console& console) {
  verify(!arguments.passes.empty() || !arguments.backend.empty(), "there is nothing to test: give --pass or --backend");
  const fuzz::Dialect dialect = dialectOf(arguments);
  std::optional<fuzz::Stock> stock;
  if (!arguments.paths.empty()) stock.emplace(arguments.paths, dialect);
  // A command that fails on every program is a mistake, and no finding.
  for (const std::string& pass : arguments.passes) runPass(splitWords(pass), "module {\n}\n", arguments.run.maxSeconds);
  const std::error_code code = llvm::sys::fs::create_directories(arguments.outputDir);
  verify(!code && llvm::sys::fs::is_directory(arguments.outputDir), "cannot make the folder ", arguments.outputDir);
  std::optional<Backend> backend;
  if (!arguments.backend.empty()) backend.emplace(arguments.backend, arguments.run.maxSeconds);

  const bool ieee = arguments.floats == "ieee";
  fuzz::Campaign campaign({
      .dialect = dialect,
      .suspect =
          {.passes = arguments.passes, .backend = backend ? &*backend : nullptr, .run = arguments.run, .ieee = ieee},
      .outputDir = arguments.outputDir,
      .maxTrials = arguments.maxTrials,
      .program =
          [&](uint64_t seed) { return stock ? stock->mutant(seed, ieee) : generateProgram(dialect, seed, ieee); },
      .command = [&](uint64_t seed) { return commandFor(arguments, seed); },
      .note = console.err,
  });
  const InterruptScope interrupts;
  for (int64_t i = 0; i < arguments.count && !isInterrupted(); ++i) {
    if (i > 0 && i % kProgressEvery == 0) console.err(campaign.tally());
    campaign.tryProgram(arguments.run.seed + i);
  }
  console.out(campaign.conclude());
  return exitCodeOf(campaign);
}

}  // namespace assay
