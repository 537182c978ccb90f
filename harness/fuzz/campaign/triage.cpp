#include "harness/fuzz/campaign/triage.h"

#include <algorithm>

#include <re2/re2.h>

#include "harness/fuzz/campaign/bug_report.h"
#include "harness/inputs/entry.h"
#include "harness/reduce/reducer.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/comment.h"
#include "interpreter/value/file.h"

namespace assay::fuzz {
namespace {

std::string passLine(const Stage& stage) { return stage.name.empty() ? "" : ir::commented("Pass: " + stage.name); }

// If it is not to be had, all of the suspect's passes, or none where they are drawn.
Stage stageNamed(const std::string& name, const Suspect& suspect, const Pipelines& pipelines) {
  if (!pipelines.choices.empty()) return name.empty() ? Stage() : Stage{name, pipelines.make({name})};
  const auto named = std::ranges::find(suspect.passes, name, &Pass::name);
  return suspect.passes.size() > 1 && named != suspect.passes.end() ? Stage{name, {*named}} : Stage{"", suspect.passes};
}

void addKnownGroups(Groups& groups, const ir::Source& part, Suspect suspect, const Pipelines& pipelines) {
  static const RE2 kPassLine(R"((?m)^// Pass: (.*\S))");
  std::string name;
  RE2::PartialMatch(part.text, kPassLine, &name);
  const Stage stage = stageNamed(name, suspect, pipelines);
  suspect.passes = stage.passes;
  if (suspect.passes.empty() && suspect.backend == nullptr) return;
  const ir::Module module = ir::load(part);
  for (const ir::Function function : module.functions()) {
    if (!function.isPublic() || !function.hasBody() || !inputsInAttributes(function)) continue;
    const std::optional<Failure> failure = failureAsGiven(function, suspect);
    if (!failure || (!pipelines.choices.empty() && isOwnError(*failure))) continue;
    Group group = Group::of(Traced(function, failure->inputs, suspect.run), *failure, stage.name);
    group.file = concat(part.file, "::@", function.symbol());
    group.isKnown = true;
    groups.add(std::move(group));
  }
}

}  // namespace

std::string pathOf(const CampaignOptions& options, std::string_view folder, uint64_t seed) {
  return concat(options.outputDir, "/", folder, "/seed-", seed, ".mlir");
}

void addKnownGroups(Groups& groups, const Suspect& suspect, const CampaignOptions& options) {
  for (const std::string& file : options.known) {
    for (const ir::Source& part : ir::splitSource(ir::openFile(file)))
      addKnownGroups(groups, part, suspect, options.pipelines);
  }
}

Group& fileFailure(Groups& groups, const Guilt& guilt, uint64_t seed, const Suspect& whole,
                   const CampaignOptions& options) {
  const auto& [stage, program, failure] = guilt;
  Suspect suspect = whole;
  suspect.passes = stage.passes;
  writeFile(pathOf(options, "failures", seed), passLine(stage) + failure.caseText);
  const ir::Module module = ir::load({"generated", program});
  RunOptions run = suspect.run;
  run.isCancelled = nullptr;
  const Groups::Ask ask = [&](const std::string& part, const std::string& pass) {
    Suspect other = suspect;
    if (pass != stage.name) other.passes = stageNamed(pass, whole, options.pipelines).passes;
    return failureAsGiven(findEntry(ir::load({"generated", part}), ""), other);
  };
  if (Group* group = groups.find(Traced(findEntry(module, ""), failure.inputs, run), failure, stage.name, ask))
    return *group;

  const Reduction reduction =
      reduce(findEntry(module, ""), failure, suspect,
             {.maxTrials = options.maxTrials, .command = options.command ? options.command(seed) : ""});
  const ir::Module reduced = ir::load({"generated", reduction.text});
  const ir::Function entry = findEntry(reduced, "");
  Group& group = groups.add(Group::of(Traced(entry, reduction.failure.inputs, run), reduction.failure, stage.name));
  if (group.file.empty()) {
    group.file = pathOf(options, "reduced", seed);
    writeFile(group.file, passLine(stage) + reduction.text);
    suspect.run = run;
    writeBugReport(concat(options.outputDir, "/reports/seed-", seed), group.signature(), entry, reduction.failure,
                   suspect, options.witnesses);
  }
  return group;
}

}  // namespace assay::fuzz
