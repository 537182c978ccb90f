#include "harness/fuzz/campaign.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>

#include "harness/engines/messages.h"
#include "harness/fuzz/generate.h"
#include "harness/fuzz/mutate.h"
#include "harness/fuzz/refusals.h"
#include "harness/inputs/entry.h"
#include "harness/reduce/reducer.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/comment.h"
#include "interpreter/value/file.h"

namespace assay::fuzz {
namespace {

struct Parsed {
  explicit Parsed(const std::string& text) : module(ir::load({"generated", text})), entry(module.functions().front()) {}

  ir::Module module;
  ir::Function entry;
};

std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

// A pass whose verifier or lowering does not take an op exits as any failing pass does, but names that op.
bool namesAnOp(const Failure& failure, ir::Function entry) {
  const Marks names = marksOf(entry, [](ir::Op op) { return std::string(op.name()); });
  return failure.finding.kind == FindingKind::passFailure &&
         names.contains(messages::rejectedOp(failure.finding.message));
}

class Campaign {
 public:
  Campaign(const Suspect& suspect, const CampaignOptions& options) : suspect_(suspect), options_(options) {
    if (!options.cases.empty()) stock_.emplace(options.cases, options.dialect);
  }

  void tryProgram(uint64_t seed);
  CampaignResult result() const {
    return {tally_, groups_.sorted(), refusals_.refused(), shortened_, refusals_.acceptedNames()};
  }

 private:
  struct Verdict {
    Fate fate = Fate::passed;
    std::string reason;
    std::optional<Failure> failure;
  };

  Verdict judge(ir::Function entry, const std::optional<Tensors>& inputs) const;
  Verdict judgeAsGiven(const std::string& text) const;
  Verdict judgeFurther(ir::Function entry, uint64_t seed) const;
  Verdict judgeAccepted(std::string& text, uint64_t seed);
  const Group& file(const std::string& text, Failure failure, uint64_t seed);
  std::string path(std::string_view folder, uint64_t seed) const;

  const Suspect& suspect_;
  const CampaignOptions& options_;
  std::optional<Stock> stock_;
  Refusals refusals_;
  Groups groups_;
  Tally tally_;
  int64_t shortened_ = 0;
};

void Campaign::tryProgram(uint64_t seed) {
  std::string text;
  Progress progress;
  try {
    text = stock_ ? stock_->mutant(seed, suspect_.leeway.ieee)
                  : generateProgram(options_.dialect, seed, suspect_.leeway.ieee);
    Verdict verdict = judgeAccepted(text, seed);
    progress = {verdict.fate, firstLine(verdict.reason)};
    if (verdict.failure) {
      const Group& group = file(text, std::move(*verdict.failure), seed);
      if (group.seeds.size() == 1) progress.newGroup = &group;
    }
  } catch (const Error& error) {
    if (isCancelled(suspect_.run)) return;
    if (error.kind != ErrorKind::internal) throw;
    progress = {Fate::fault, firstLine("a fault of assay: " + error.summary())};
  }
  ++tally_.counts[static_cast<size_t>(progress.fate)];
  progress.tally = tally_;
  if (progress.fate != Fate::passed && progress.fate != Fate::failed) {
    progress.file = path(progress.fate == Fate::inconclusive ? "inconclusive" : "untested", seed);
    writeFile(progress.file, ir::commented(progress.reason) + text);
  }
  if (options_.onProgress) options_.onProgress(progress);
}

Campaign::Verdict Campaign::judge(ir::Function entry, const std::optional<Tensors>& inputs) const {
  Verdict verdict;
  Suspect suspect = suspect_;
  suspect.onInconclusive = [&](const reports::Conclusion& conclusion) {
    verdict = {Fate::inconclusive, reasonOf(conclusion)};
  };
  try {
    if (std::optional<Failure> failure = failureOf(entry, inputs, suspect))
      return {Fate::failed, failure->text, std::move(failure)};
  } catch (const Error& error) {
    checkCancelled(suspect_.run);
    if (error.kind != ErrorKind::unsupported && error.kind != ErrorKind::limit) throw;
    return {error.kind == ErrorKind::limit ? Fate::limit : Fate::unsupported, error.message};
  }
  return verdict;
}

Campaign::Verdict Campaign::judgeAsGiven(const std::string& text) const {
  const Parsed program(text);
  return judge(program.entry, declaredInputs(program.entry));
}

// A pass runs once, and its output is then compared on all the inputs of `assay diff`. A backend pays for each input.
Campaign::Verdict Campaign::judgeFurther(ir::Function entry, uint64_t seed) const {
  if (suspect_.backend == nullptr) {
    Verdict verdict = judge(entry, std::nullopt);
    if (!verdict.failure || isWellDefined(options_.dialect, entry, verdict.failure->inputs, true)) return verdict;
    return judge(entry, declaredInputs(entry));
  }
  Verdict first = judge(entry, declaredInputs(entry));
  if (first.fate > Fate::inconclusive) return first;
  for (const Tensors& inputs : furtherInputs(options_.dialect, entry, seed, suspect_.leeway.ieee)) {
    Verdict verdict = judge(entry, inputs);
    if (verdict.failure) return verdict;
    if (verdict.fate == Fate::inconclusive) first = std::move(verdict);
  }
  return first;
}

// Takes the ops that the suspect refuses out of the text, and judges the rest.
Campaign::Verdict Campaign::judgeAccepted(std::string& text, uint64_t seed) {
  const auto isRefusal = [](const Verdict& verdict, ir::Function entry) {
    return verdict.fate == Fate::unsupported || (verdict.failure && namesAnOp(*verdict.failure, entry));
  };
  const Refusals::Ask ask = [&](const std::string& part) -> std::optional<std::string> {
    const Verdict verdict = judgeAsGiven(part);
    if (isRefusal(verdict, Parsed(part).entry)) return verdict.reason;
    return std::nullopt;
  };
  for (bool isWhole = true;; isWhole = false) {
    const Parsed parsed(text);
    const Traced program(parsed.entry, declaredInputs(parsed.entry), suspect_.run);
    Verdict verdict{Fate::unsupported, "its ops were refused before"};
    ir::Op refused;
    if (std::ranges::none_of(program.ops(), [&](ir::Op op) { return refusals_.isRefused(op); })) {
      verdict = judgeFurther(parsed.entry, seed);
      if (isRefusal(verdict, parsed.entry)) refused = refusals_.findRefused(program, verdict.reason, ask);
      if (verdict.fate <= Fate::inconclusive) refusals_.noteAccepted(program);
      if (!refused && !isWhole && verdict.fate <= Fate::failed) ++shortened_;
      if (!refused) return verdict;
    }
    const std::optional<std::string> rest =
        program.only([&](ir::Op op) { return op != refused && !refusals_.isRefused(op); });
    if (!rest) return {Fate::unsupported, verdict.reason};
    text = *rest;
  }
}

const Group& Campaign::file(const std::string& text, Failure failure, uint64_t seed) {
  writeFile(path("failures", seed), failure.caseText);
  const Parsed parsed(text);
  // A failure is filed even if its reduction is cancelled.
  RunOptions run = suspect_.run;
  run.isCancelled = nullptr;
  Group* group = groups_.find(Traced(parsed.entry, failure.inputs, run), failure,
                              [&](const std::string& part) { return judgeAsGiven(part).failure; });
  if (group == nullptr) {
    const Reduction reduction =
        reduce(parsed.entry, std::move(failure), suspect_,
               {.maxTrials = options_.maxTrials, .command = options_.command ? options_.command(seed) : ""});
    const Parsed reduced(reduction.text);
    group = &groups_.add(Traced(reduced.entry, reduction.failure.inputs, run), reduction.failure);
    if (group->seeds.empty()) {
      group->file = path("reduced", seed);
      writeFile(group->file, reduction.text);
    }
  }
  group->seeds.push_back(seed);
  return *group;
}

std::string Campaign::path(std::string_view folder, uint64_t seed) const {
  return concat(options_.outputDir, "/", folder, "/seed-", seed, ".mlir");
}

}  // namespace

CampaignResult runCampaign(const Suspect& suspect, const CampaignOptions& options) {
  Campaign campaign(suspect, options);
  // A pass that fails on every program is a mistake, and no finding.
  for (const std::shared_ptr<Pass>& pass : suspect.passes) pass->rewrite("module {\n}\n", suspect.run);
  const std::error_code code = llvm::sys::fs::create_directories(options.outputDir);
  verify(!code && llvm::sys::fs::is_directory(options.outputDir), "cannot make the folder ", options.outputDir);
  for (int64_t i = 0; i < options.count && !isCancelled(suspect.run); ++i) campaign.tryProgram(suspect.run.seed + i);
  return campaign.result();
}

}  // namespace assay::fuzz
