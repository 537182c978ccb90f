#include "harness/fuzz/campaign.h"

#include <algorithm>
#include <numeric>

#include <re2/re2.h>

#include "harness/engines/interrupt.h"
#include "harness/fuzz/generate.h"
#include "harness/reduce/reducer.h"
#include "interpreter/read/load.h"
#include "interpreter/value/file.h"

namespace assay::fuzz {
namespace {

using Outcome = Campaign::Outcome;

constexpr size_t kSeedsShown = 5;

struct Parsed {
  explicit Parsed(const std::string& text) : module(ir::load({"generated", text})), entry(module.functions().front()) {}

  ir::Module module;
  ir::Function entry;
};

std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

// A pass whose verifier or lowering does not take an op exits as any failing pass does, but names that op.
bool namesAnOp(const Failure& failure, ir::Function entry) {
  static const RE2 kOp(R"(error: (?:'([\w.]+)' op |failed to legalize operation '([\w.]+)'))");
  std::string verified;
  std::string lowered;
  return failure.kind == "pass failure" && RE2::PartialMatch(failure.text, kOp, &verified, &lowered) &&
         marksOf(entry, [](ir::Op op) { return std::string(op.name()); }).contains(verified + lowered);
}

}  // namespace

void Campaign::tryProgram(uint64_t seed) {
  std::string text;
  Verdict verdict;
  try {
    text = options_.program(seed);
    verdict = judgeAccepted(text, seed);
    // The signal may have reached the suspect too.
    if (isInterrupted()) return;
    if (verdict.failure) file(text, std::move(*verdict.failure), seed);
  } catch (const Error& error) {
    if (isInterrupted()) return;
    if (error.kind != ErrorKind::internal) throw;
    verdict = {Outcome::fault, "a fault of assay: " + error.summary()};
  }
  ++counts_[static_cast<size_t>(verdict.outcome)];
  if (verdict.outcome == Outcome::passed || verdict.outcome == Outcome::failed) return;
  const bool wasCompared = verdict.outcome == Outcome::inconclusive;
  const std::string file = path(wasCompared ? "inconclusive" : "untested", seed);
  writeFile(file, concat("// ", firstLine(verdict.reason), "\n", text));
  if (verdict.outcome >= Outcome::limit) options_.note(concat(file, ": note: ", firstLine(verdict.reason), "\n"));
}

Campaign::Verdict Campaign::judge(ir::Function entry, const std::optional<Tensors>& inputs) const {
  Verdict verdict;
  Suspect suspect = options_.suspect;
  suspect.onInconclusive = [&](const std::string& reason) { verdict = {Outcome::inconclusive, reason}; };
  try {
    if (std::optional<Failure> failure = failureOf(entry, inputs, suspect))
      return {Outcome::failed, failure->text, std::move(failure)};
  } catch (const Error& error) {
    if (error.kind != ErrorKind::unsupported && error.kind != ErrorKind::limit) throw;
    return {error.kind == ErrorKind::limit ? Outcome::limit : Outcome::unsupported, error.message};
  }
  return verdict;
}

Campaign::Verdict Campaign::judgeAsGiven(const std::string& text) const {
  const Parsed program(text);
  return judge(program.entry, inputsOf(program.entry));
}

// A pass runs once, and its output is then compared on all the inputs of `assay diff`. A backend pays for each input.
Campaign::Verdict Campaign::judgeFurther(ir::Function entry, uint64_t seed) const {
  if (options_.suspect.backend == nullptr) {
    Verdict verdict = judge(entry, std::nullopt);
    if (!verdict.failure || isWellDefined(options_.dialect, entry, verdict.failure->inputs, true)) return verdict;
    return judge(entry, inputsOf(entry));
  }
  Verdict first = judge(entry, inputsOf(entry));
  if (first.outcome > Outcome::inconclusive) return first;
  for (const Tensors& inputs : furtherInputs(options_.dialect, entry, seed, options_.suspect.ieee)) {
    Verdict verdict = judge(entry, inputs);
    if (verdict.failure) return verdict;
    if (verdict.outcome == Outcome::inconclusive) first = std::move(verdict);
  }
  return first;
}

// Takes the ops that the suspect refuses out of the text, and judges the rest.
Campaign::Verdict Campaign::judgeAccepted(std::string& text, uint64_t seed) {
  const auto isRefusal = [](const Verdict& verdict, ir::Function entry) {
    return verdict.outcome == Outcome::unsupported || (verdict.failure && namesAnOp(*verdict.failure, entry));
  };
  const Refusals::Ask ask = [&](const std::string& part) -> std::optional<std::string> {
    const Verdict verdict = judgeAsGiven(part);
    if (isRefusal(verdict, Parsed(part).entry)) return verdict.reason;
    return std::nullopt;
  };
  for (bool isWhole = true;; isWhole = false) {
    const Parsed parsed(text);
    const Traced program(parsed.entry, inputsOf(parsed.entry), options_.suspect.run);
    Verdict verdict{Outcome::unsupported, "its ops were refused before"};
    ir::Op refused;
    if (std::ranges::none_of(program.ops(), [&](ir::Op op) { return refusals_.isRefused(op); })) {
      verdict = judgeFurther(parsed.entry, seed);
      if (isRefusal(verdict, parsed.entry)) refused = refusals_.findRefused(program, verdict.reason, ask);
      if (verdict.outcome <= Outcome::inconclusive) refusals_.noteAccepted(program);
      if (!refused && !isWhole && verdict.outcome <= Outcome::failed) ++shortened_;
      if (!refused) return verdict;
    }
    const std::optional<std::string> rest =
        program.only([&](ir::Op op) { return op != refused && !refusals_.isRefused(op); });
    if (!rest) return {Outcome::unsupported, verdict.reason};
    text = *rest;
  }
}

void Campaign::file(const std::string& text, Failure failure, uint64_t seed) {
  writeFile(path("failures", seed), failure.caseText);
  const Parsed parsed(text);
  const RunOptions& run = options_.suspect.run;
  Group* group = groups_.find(Traced(parsed.entry, failure.inputs, run), failure, [&](const std::string& part) {
    const Verdict verdict = judgeAsGiven(part);
    return verdict.failure ? verdict.failure->kind : "";
  });
  if (group == nullptr) {
    const Reduction reduction = reduce(parsed.entry, std::move(failure), options_.suspect,
                                       {.maxTrials = options_.maxTrials, .command = options_.command(seed)});
    const Parsed reduced(reduction.text);
    group = &groups_.add(Traced(reduced.entry, reduction.failure.inputs, run), reduction.failure);
    if (group->seeds.empty()) {
      group->file = path("reduced", seed);
      writeFile(group->file, reduction.text);
      options_.note(concat(group->file, ": ", group->signature, "\n"));
    }
  }
  group->seeds.push_back(seed);
}

std::string Campaign::path(std::string_view folder, uint64_t seed) const {
  return concat(options_.outputDir, "/", folder, "/seed-", seed, ".mlir");
}

std::string Campaign::tally() const {
  return concat(counted(std::reduce(counts_.begin(), counts_.end()), "program"), ": ", count(Outcome::passed),
                " passed, ", count(Outcome::inconclusive), " inconclusive, ", count(Outcome::failed), " failed, ",
                count(Outcome::unsupported), " unsupported, ", count(Outcome::limit), " at a limit",
                count(Outcome::fault) == 0 ? "" : concat(", ", counted(count(Outcome::fault), "fault"), " of assay"),
                "\n");
}

std::string Campaign::conclude() const {
  std::string text;
  for (Group& group : groups_.sorted()) {
    const size_t programs = group.seeds.size();
    group.seeds.resize(std::min(programs, kSeedsShown));
    text += concat(group.file, ": ", group.signature, "\n");
    if (!group.example.empty()) text += concat("  ", group.example, "\n");
    text += concat("  ", counted(programs, "program"), ":");
    for (const uint64_t seed : group.seeds) text += concat(" ", seed);
    text += programs > kSeedsShown ? " ...\n" : "\n";
  }
  if (!refusals_.refused().empty()) {
    std::string lines;
    for (auto [op, reason] : refusals_.refused()) {
      std::ranges::replace(reason, '\n', ' ');
      lines += concat(op, ": ", reason, "\n");
    }
    const std::string file = options_.outputDir + "/refused.txt";
    writeFile(file, lines);
    text += concat(file, ": ", counted(refusals_.refused().size(), "form"), " of ops refused\n");
  }
  if (shortened_ > 0) text += concat(counted(shortened_, "program"), " ran without some refused ops\n");
  return concat(text, counted(refusals_.acceptedNames(), "kind"), " of op tested\n", tally());
}

}  // namespace assay::fuzz
