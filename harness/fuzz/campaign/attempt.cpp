#include "harness/fuzz/campaign/attempt.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "harness/engines/messages.h"
#include "harness/fuzz/generate.h"
#include "harness/fuzz/mutate.h"
#include "harness/inputs/entry.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/cause.h"

namespace assay::fuzz {
namespace {

constexpr double kShareOfKept = 0.35;

struct Parsed {
  explicit Parsed(const std::string& text) : module(ir::load({"generated", text})), entry(findEntry(module, "")) {}

  ir::Module module;
  ir::Function entry;
};

struct Verdict {
  Fate fate = Fate::passed;
  std::string reason;
  std::optional<Failure> failure;
};

Verdict judge(ir::Function entry, const std::optional<Tensors>& inputs, Suspect suspect) {
  Verdict verdict;
  suspect.onInconclusive = [&](const reports::Conclusion& conclusion) {
    verdict = {Fate::inconclusive, reasonOf(conclusion)};
  };
  try {
    if (std::optional<Failure> failure = failureOf(entry, inputs, suspect))
      return {Fate::failed, failure->text, std::move(failure)};
  } catch (const Error& error) {
    checkCancelled(suspect.run);
    if (error.kind != ErrorKind::unsupported && error.kind != ErrorKind::limit) throw;
    return {error.kind == ErrorKind::limit ? Fate::limit : Fate::unsupported, error.message};
  }
  return verdict;
}

// A pass whose verifier or lowering does not take an op exits as any failing pass does, but names that op.
bool isRefusal(const Verdict& verdict, ir::Function entry) {
  if (!verdict.failure || verdict.failure->finding.kind != FindingKind::passFailure)
    return verdict.fate == Fate::unsupported;
  const Marks names = marksOf(entry, [](ir::Op op) { return std::string(op.name()); });
  return names.contains(messages::rejectedOp(verdict.failure->finding.message));
}

class Attempt {
 public:
  Attempt(uint64_t seed, const Suspect& suspect, const CampaignOptions& options, const Lore& lore)
      : suspect_(suspect), options_(options), lore_(lore), random_(~seed), outcome_{seed} {}

  Outcome run(const Stock* stock) {
    try {
      makeProgram(stock);
      choosePasses();
      Verdict verdict = lesson_.drawn.empty() ? judgeAccepted() : judgeDrawn();
      if (verdict.failure) blame(std::move(*verdict.failure));
      if (verdict.fate == Fate::passed && options_.evolves) keepChanges();
      outcome_.fate = verdict.fate;
      outcome_.reason = verdict.reason;
    } catch (const Error& error) {
      checkCancelled(suspect_.run);
      if (error.kind != ErrorKind::internal) throw;
      outcome_.fate = Fate::fault;
      outcome_.reason = "a fault of assay: " + error.summary();
    }
    outcome_.reason.resize(std::min(outcome_.reason.size(), outcome_.reason.find('\n')));
    return std::move(outcome_);
  }

 private:
  void makeProgram(const Stock* stock) {
    const bool specials = suspect_.leeway.ieee;
    if (!lore_.kept.empty() && random_.chance(kShareOfKept)) {
      const Lesson& parent = *random_.pick(lore_.kept);
      try {
        outcome_.program =
            mutantOf(Stock(ir::Source{"kept", parent.program}, options_.dialect), outcome_.seed, specials);
        if (random_.chance(0.5)) lesson_.drawn = parent.drawn;
        return;
      } catch (const Error& error) {
        if (error.kind != ErrorKind::unsupported) throw;
      }
    }
    outcome_.program = stock != nullptr ? mutantOf(*stock, outcome_.seed, specials)
                                        : generateProgram(options_.dialect, outcome_.seed, specials);
  }

  void choosePasses() {
    const Pipelines& pipelines = options_.pipelines;
    if (!pipelines.choices.empty()) {
      if (lesson_.drawn.empty()) lesson_.drawn = drawPipeline(pipelines, lore_.strikes, random_);
      for (const std::string& choice : lesson_.drawn) stages_.push_back({choice, pipelines.make({choice})});
      // Among so many pairs of program and pipeline, another pair finds more than another input does.
      suspect_.isBrief = true;
      whole_ = {llvm::join(lesson_.drawn, " "), pipelines.make(lesson_.drawn)};
    } else {
      for (const std::shared_ptr<Pass>& pass : suspect_.passes) stages_.push_back({pass->name(), {pass}});
      whole_.passes = suspect_.passes;
    }
    if (!whole_.passes.empty()) suspect_.passes = {std::make_shared<Recalled>(whole_.passes)};
  }

  // Nothing if the passes give no program that can be read.
  std::optional<Marks> changes() const {
    try {
      const Parsed before(ir::standaloneText(Parsed(outcome_.program).entry));
      return changesBetween(before.entry,
                            Parsed(suspect_.passes[0]->rewrite(ir::standaloneText(before.entry), suspect_.run)).entry);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::internal) throw;
      return std::nullopt;
    }
  }

  void keepChanges() {
    if (suspect_.passes.empty() || outcome_.isUnchanged) return;
    lesson_.changes = changes().value_or(Marks());
    lesson_.program = outcome_.program;
  }

  // A pass runs once, and its output is then compared on all the inputs of `assay diff`. A backend pays for each input.
  Verdict judgeFurther(ir::Function entry) const {
    if (suspect_.backend == nullptr) {
      Verdict verdict = judge(entry, std::nullopt, suspect_);
      if (!verdict.failure || isWellDefined(options_.dialect, entry, verdict.failure->inputs, true)) return verdict;
      // That difference ended the search, and may be real.
      Verdict given = judge(entry, declaredInputs(entry), suspect_);
      if (given.fate != Fate::passed) return given;
      return {Fate::inconclusive, "on inputs that may not be well defined: " + verdict.reason};
    }
    Verdict first = judge(entry, declaredInputs(entry), suspect_);
    if (first.fate > Fate::inconclusive) return first;
    for (const Tensors& inputs : furtherInputs(options_.dialect, entry, outcome_.seed, suspect_.leeway.ieee)) {
      Verdict verdict = judge(entry, inputs, suspect_);
      if (verdict.failure) return verdict;
      if (verdict.fate == Fate::inconclusive) first = std::move(verdict);
    }
    return first;
  }

  // Passes in any order on any program may well not apply, so an error of theirs is a refusal.
  Verdict judgeDrawn() {
    const Parsed parsed(outcome_.program);
    outcome_.isUnchanged = changes() == Marks();
    Verdict verdict = outcome_.isUnchanged ? Verdict() : judgeFurther(parsed.entry);
    if (verdict.failure && isOwnError(*verdict.failure)) return {Fate::unsupported, verdict.reason};
    // Lowerings do that on purpose.
    if (verdict.failure && verdict.failure->finding.kind == FindingKind::changedSignature)
      return {Fate::inconclusive, verdict.reason};
    if (verdict.fate <= Fate::inconclusive)
      lesson_.refusals.noteAccepted(Traced(parsed.entry, declaredInputs(parsed.entry), suspect_.run));
    return verdict;
  }

  // Takes the ops that the suspect refuses out of the program, and judges the rest.
  Verdict judgeAccepted() {
    Refusals& refusals = lesson_.refusals = lore_.refusals;
    const Refusals::Ask ask = [&](const std::string& part) -> std::optional<std::string> {
      const Parsed alone(part);
      const Verdict verdict = judge(alone.entry, declaredInputs(alone.entry), suspect_);
      return isRefusal(verdict, alone.entry) ? std::optional(verdict.reason) : std::nullopt;
    };
    for (bool isWhole = true;; isWhole = false) {
      const Parsed parsed(outcome_.program);
      const Traced program(parsed.entry, declaredInputs(parsed.entry), suspect_.run);
      Verdict verdict{Fate::unsupported, "its ops were refused before"};
      ir::Op refused;
      if (std::ranges::none_of(program.ops(), [&](ir::Op op) { return refusals.isRefused(op); })) {
        verdict = judgeFurther(parsed.entry);
        if (isRefusal(verdict, parsed.entry)) refused = refusals.findRefused(program, verdict.reason, ask);
        if (verdict.fate <= Fate::inconclusive) refusals.noteAccepted(program);
        outcome_.isShortened = !refused && !isWhole && verdict.fate <= Fate::failed;
        if (!refused) return verdict;
      }
      const std::optional<std::string> rest =
          program.only([&](ir::Op op) { return op != refused && !refusals.isRefused(op); });
      if (!rest) return {Fate::unsupported, verdict.reason};
      outcome_.program = *rest;
    }
  }

  void blame(Failure failure) {
    std::optional<Guilt>& guilt = outcome_.guilt;
    if (stages_.size() > 1) guilt = findGuilt(Parsed(outcome_.program).entry, failure.inputs, stages_, suspect_);
    if (!guilt || (!lesson_.drawn.empty() && isOwnError(guilt->failure)))
      guilt = {whole_, outcome_.program, std::move(failure)};
    lesson_.guilty = guilt->stage.name;
  }

  Suspect suspect_;
  const CampaignOptions& options_;
  const Lore& lore_;
  Random random_;
  Outcome outcome_;
  Lesson& lesson_ = outcome_.lesson;
  Stage whole_;
  std::vector<Stage> stages_;
};

}  // namespace

Outcome attemptProgram(uint64_t seed, const Suspect& suspect, const CampaignOptions& options, const Stock* stock,
                       const Lore& lore) {
  return Attempt(seed, suspect, options, lore).run(stock);
}

bool isOwnError(const Failure& failure) {
  return failure.finding.kind == FindingKind::passFailure && failure.finding.cause != Cause::crashed;
}

std::optional<Failure> failureAsGiven(ir::Function entry, const Suspect& suspect) {
  return judge(entry, declaredInputs(entry), suspect).failure;
}

}  // namespace assay::fuzz
