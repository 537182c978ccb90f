#include "harness/diff/inquiry.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include <llvm/ADT/ScopeExit.h>

#include "harness/diff/choices.h"
#include "harness/diff/variations.h"
#include "harness/engines/stack.h"
#include "interpreter/ir/module.h"
#include "interpreter/math/cpu.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using Source = Tracer::Source;

// Variations of each kind: those that any difference gets, and those after which one is called wrong.
constexpr size_t kFirstRuns = 2;
constexpr size_t kMostRunsOfLargeProgram = 8;
constexpr size_t kMostRuns = 32;
constexpr int64_t kWorkOfLargeProgram = 4'000'000;
constexpr int64_t kWorkOfThread = 100'000;  // that repays starting one

// As real numbers, for which the judge allows no steps.
Tensor withoutLevels(const Tensor& x) {
  if (!x.type().is(kQuantized)) return x;
  Tensor real = math::dequantize(x);
  copyMarks(x, real);
  return real;
}

// Whether wider floats have room for all that is special about it.
bool isOnlyExtreme(const Tensor& leaf) {
  return !holds(leaf, [](double x, ElementType type) {
    return isSpecial(x, type) && (!isExtreme(x, type) || type.component() == dtype::f64);
  });
}

}  // namespace

Inquiry::Inquiry(Trial& trial, Subject& before, Subject& after, std::function<Tensors()> inputs, RunOptions options,
                 const Leeway& leeway)
    : trial_(trial),
      before_(before),
      after_(after),
      inputs_(std::move(inputs)),
      options_(std::move(options)),
      leeway_(leeway),
      room_{.rtol = leeway.rtol,
            .atol = leeway.atol,
            .signedZeros = leeway.ieee && !after.hasEngine(),
            .exactIntegers = trial.before.arguments.empty() || (before.isExact() && after.isExact())},
      promisesLevels_(trial.before.quantizes && hasExactLevels(before.function())) {
  if (!after.hasEngine()) return;
  double inputSize = 0;
  for (const Tensor& leaf : trial.leaves) inputSize = std::max(inputSize, typicalSize(leaf));
  room_.engine = {{inputSize, trial.before.leastPrecision}};
}

int64_t Inquiry::conduct() {
  if (trial_.after.error) {
    judgeError();
    return work_;
  }
  pose();
  if (!isExplained()) compareThroughChoices();
  explain();
  if (!hasFinding() && has(Agreement::unstable) && findSharedDecisions()) reopenUnstable();
  conclude();
  return work_;
}

std::vector<Party> Inquiry::parties() const {
  return after_.hasEngine() ? std::vector{Party::before} : std::vector{Party::before, Party::after};
}

size_t Inquiry::mostRuns() const {
  return trial_.before.work + trial_.after.work > kWorkOfLargeProgram ? kMostRunsOfLargeProgram : kMostRuns;
}

Behavior Inquiry::run(Party party, Perturber* perturber, uint64_t choice) {
  checkCancelled(options_);
  RunOptions options = options_;
  options.choice = choice;
  Behavior varied = subject(party).runVaried(inputs_(), options, perturber);
  work_ += varied.work;
  return varied;
}

Behavior Inquiry::runJittered(Party party, uint64_t seed) {
  checkCancelled(options_);
  Behavior varied = jittered(party, seed, inputs_(), options_);
  work_ += varied.work;
  return varied;
}

Behavior Inquiry::jittered(Party party, uint64_t seed, Tensors inputs, const RunOptions& options) {
  Jitterer jitterer(subject(party).function(), seed, after_.hasEngine(), !promisesLevels_, leeway_);
  const std::optional<Decisions>& shared = shared_[static_cast<size_t>(party)];
  if (!shared) return subject(party).runVaried(std::move(inputs), options, &jitterer);
  Replayer replayer(*shared, &jitterer);
  return subject(party).runVaried(std::move(inputs), options, &replayer);
}

// An error ends the run, so what explains it speaks for all of its values.
void Inquiry::judgeError() {
  const Error& error = *trial_.after.error;
  const auto dependsOnValues = [](const std::optional<Error>& raised) {
    return raised && (raised->kind == ErrorKind::runtime || raised->kind == ErrorKind::undefined);
  };
  trial_.finding = *findingOf(error);
  if (trial_.finding.kind == FindingKind::failedCheck) trial_.finding.kind = FindingKind::unexpectedError;
  trial_.agreement = error.isOptional && trial_.before.leavesOpen ? Agreement::open : Agreement::wrong;
  for (size_t seed = 0; seed < mostRuns() && trial_.agreement == Agreement::wrong && dependsOnValues(error); ++seed) {
    if (dependsOnValues(runJittered(Party::before, seed).error) ||
        (!after_.hasEngine() && !runJittered(Party::after, seed).error))
      trial_.agreement = Agreement::unstable;
  }
  if (trial_.agreement == Agreement::wrong && error.kind != ErrorKind::invalid && holdsSpecial(trial_.leaves))
    trial_.agreement = leeway_.ieee ? Agreement::special : Agreement::excused;
  trial_.agreements.assign(trial_.before.values.size(), {trial_.agreement});
}

void Inquiry::pose() {
  questions_.clear();
  // An op that was never called has no count.
  const Tensor never(dtype::i64);
  for (const Observed& observed : trial_.after.values) {
    if (observed.name.kind == Observable::Kind::callCount && !trial_.before.find(observed.name))
      questions_.push_back({observed.name, std::nullopt, ResultJudge(never, observed.value)});
  }
  for (size_t i = 0; i < trial_.before.values.size(); ++i) {
    const auto& [name, was, optional] = trial_.before.values[i];
    Tensor is = trial_.after.find(name);
    if (!is && name.kind == Observable::Kind::callCount && !after_.hasEngine()) is = never;
    if (!is) continue;
    const bool isExact = was.type().is(kQuantized) && promisesLevels_;
    questions_.push_back(
        {name, i, isExact ? ResultJudge(withoutLevels(was), withoutLevels(is), room_) : ResultJudge(was, is, room_)});
  }
  std::ranges::stable_partition(
      questions_, [](const Question& question) { return question.name.kind == Observable::Kind::callCount; });
  for (const Party party : parties()) {
    for (const Behavior& chosen : choices_[static_cast<size_t>(party)]) note(party, Variation::licensed, chosen);
  }
}

bool Inquiry::has(Agreement agreement) const {
  return std::ranges::any_of(questions_, [&](const Question& question) { return question.judge.has(agreement); });
}

void Inquiry::note(Party party, Variation variation, const Behavior& varied) {
  for (Question& question : questions_) question.judge.note(party, variation, varied.find(question.name));
}

void Inquiry::compareThroughChoices() {
  bool closesAny = false;
  for (const Party party : parties()) {
    const auto runChoice = [&](uint64_t choice) { return run(party, nullptr, choice); };
    choices_[static_cast<size_t>(party)] = closeWhatChoicesAgreeOn(behavior(party), runChoice, mostRuns());
    closesAny = closesAny || !choices_[static_cast<size_t>(party)].empty();
  }
  if (closesAny) pose();
}

// Each step costs more runs, and is taken only if those before it leave a difference unexplained.
void Inquiry::explain() {
  if (isExplained()) return;
  if ((trial_.before.quantizes || trial_.after.quantizes) && !promisesLevels_) {
    quantized_ = trace(Source::quantization, parties());
    for (size_t i = 0; i < questions_.size(); ++i) questions_[i].judge.noteQuantized(quantized_[i]);
  }
  wideRuns_ = 0;
  for (const Party party : parties()) widen(party);
  jitter(0, kFirstRuns);
  useLicences(0, kFirstRuns);
  excuseSpecials();
  for (size_t done = kFirstRuns; done < mostRuns() && hasFinding(); done *= 2) {
    jitter(done, 2 * done);
    useLicences(done, 2 * done);
  }
  excuseSaturation();
}

void Inquiry::widen(Party party) {
  if (isExplained()) return;
  const std::optional<Decisions>& shared = shared_[static_cast<size_t>(party)];
  const Behavior wide = subject(party).runWide(inputs_(), options_, shared ? &*shared : nullptr);
  work_ += wide.work;
  wideRuns_ += wide.values.empty() ? 0 : 1;
  note(party, Variation::wide, wide);
}

void Inquiry::jitter(size_t first, size_t end) {
  const auto isWanted = [&] { return first == 0 ? !isExplained() : hasFinding(); };
  const std::vector<Behavior> ahead = jitterAhead(first, end, [&] {
    for (size_t seed = first; seed < end && isWanted(); ++seed)
      note(Party::before, Variation::jittered, runJittered(Party::before, seed));
  });
  for (size_t seed = first; seed < end && isWanted() && !after_.hasEngine(); ++seed) {
    const bool isMade = seed - first < ahead.size();
    work_ += isMade ? ahead[seed - first].work : 0;
    note(Party::after, Variation::jittered, isMade ? ahead[seed - first] : runJittered(Party::after, seed));
  }
  const auto wantsLoose = [](const Question& question) { return question.judge.wantsLoose(); };
  for (size_t seed = first; seed < end && isWanted() && std::ranges::any_of(questions_, wantsLoose); ++seed) {
    Loosener loosener(before_.function(), seed);
    note(Party::before, Variation::loose, run(Party::before, &loosener));
  }
}

std::vector<Behavior> Inquiry::jitterAhead(size_t first, size_t end, const std::function<void()>& meanwhile) {
  const bool pays = hasFinding() && math::threadsAtHand() > 1 && !after_.hasEngine() &&
                    trial_.after.work * static_cast<int64_t>(end - first) >= kWorkOfThread &&
                    !ir::shareContext(before_.function(), after_.function());
  std::vector<Tensors> inputs(pays ? end - first : 0);
  std::ranges::generate(inputs, inputs_);
  std::vector<Behavior> ahead;
  std::atomic<bool> isOver = false;
  std::atomic<bool> isInVain = true;
  math::sideBySide(pays ? 2 : 1, [&](int64_t part) {
    if (part == 0) {
      const llvm::scope_exit stop([&] { isOver = true; });
      meanwhile();
      isInVain = !hasFinding();
      return;
    }
    RunOptions options = options_;
    options.isCancelled = [&] { return isOver && isInVain; };
    onLargeStack([&] {
      for (size_t seed = first; seed < end && !isOver; ++seed) {
        Behavior varied = jittered(Party::after, seed, std::move(inputs[seed - first]), options);
        if (!options.isCancelled()) ahead.push_back(std::move(varied));
      }
    });
  });
  return ahead;
}

void Inquiry::useLicences(size_t first, size_t end) {
  for (const Party party : parties()) {
    bool& hasLicences = hasLicences_[static_cast<size_t>(party)];
    for (size_t seed = first; seed < std::min(end, kMostRunsOfLargeProgram) && hasLicences && hasFinding(); ++seed) {
      Licensee licensee(seed, after_.hasEngine(), room_.signedZeros);
      note(party, Variation::licensed, run(party, &licensee));
      hasLicences = licensee.hadChoice();
    }
  }
}

void Inquiry::excuseSpecials() {
  if ((!hasFinding() && !has(Agreement::unstable)) || !holdsSpecial(trial_.leaves)) return;
  const bool rangeOnly = wideRuns_ == 2 && std::ranges::all_of(trial_.leaves, isOnlyExtreme);
  const std::vector<ResultJudge::Test> special = trace(Source::specialInputs, parties());
  const std::vector<ResultJudge::Test> licensed = leeway_.ieee ? trace(Source::licensedRange, parties()) : special;
  for (size_t i = 0; i < questions_.size(); ++i) {
    ResultJudge& judge = questions_[i].judge;
    judge.lower(Agreement::special, special[i], rangeOnly);
    judge.lower(Agreement::excused, [&](int64_t at) { return special[i](at) && licensed[i](at); }, rangeOnly);
    // No level stands for a special value.
    if (!quantized_.empty())
      judge.lower(Agreement::excused, [&](int64_t at) { return special[i](at) && quantized_[i](at); });
  }
}

void Inquiry::excuseSaturation() {
  if (!hasFinding() || !trial_.after.quantizes || promisesLevels_) return;
  const std::vector<ResultJudge::Test> inAfter = trace(Source::saturation, {Party::after});
  const std::vector<ResultJudge::Test> inBefore = trace(Source::saturation, {Party::before});
  for (size_t i = 0; i < questions_.size(); ++i) {
    if (questions_[i].judge.judgement().kind != FindingKind::wrongValue) continue;
    questions_[i].judge.lower(Agreement::clipped, [&](int64_t at) { return inAfter[i](at) && !inBefore[i](at); });
  }
}

bool Inquiry::findSharedDecisions() {
  if (after_.hasEngine()) return false;
  auto& [ofBefore, ofAfter] = shared_;
  run(Party::before, &ofBefore.emplace(wideRuns_ == 2));
  run(Party::after, &ofAfter.emplace(wideRuns_ == 2));
  return ofBefore->keepSharedWith(*ofAfter) && ofAfter->keepSharedWith(*ofBefore);
}

// What was explained stays so.
void Inquiry::reopenUnstable() {
  const std::vector<Question> earlier = std::move(questions_);
  pose();
  for (size_t i = 0; i < questions_.size(); ++i) {
    for (const Agreement explained : {Agreement::rounding, Agreement::quantization})
      questions_[i].judge.lower(explained, [&](int64_t at) { return earlier[i].judge.agreements()[at] == explained; });
  }
  explain();
}

std::vector<ResultJudge::Test> Inquiry::trace(Source source, const std::vector<Party>& among) {
  std::vector<Tensors> traced(questions_.size());
  for (const Party party : among) {
    Tracer tracer(subject(party).function(), source);
    // Under the usual choice, the marks on what is open would hide the trace.
    const Behavior marked = run(party, &tracer, choices_[static_cast<size_t>(party)].empty() ? 0 : 1);
    if (!tracer.mayHaveMetSource()) continue;
    for (size_t i = 0; i < questions_.size(); ++i) traced[i].push_back(marked.find(questions_[i].name));
  }
  std::vector<ResultJudge::Test> tests;
  for (size_t i = 0; i < questions_.size(); ++i) {
    const bool isWhole = questions_[i].judge.agreements().size() == 1;
    tests.emplace_back([values = std::move(traced[i]), isWhole](int64_t at) {
      return std::ranges::any_of(values, [&](const Tensor& value) {
        return (isWhole || at >= value.size() ? value.worstMark() : value.markAt(at)) != Mark::defined;
      });
    });
  }
  return tests;
}

void Inquiry::conclude() {
  const auto keepWorst = [&](const Observable& name, const Judgement& judgement) {
    if (judgement.agreement <= trial_.agreement) return;
    trial_.agreement = judgement.agreement;
    trial_.finding = {.kind = judgement.kind, .value = name, .difference = judgement.difference};
    if (name.kind == Observable::Kind::callCount) trial_.finding.kind = FindingKind::differentCalls;
    trial_.allowed = judgement.allowed;
  };
  trial_.agreements.resize(trial_.before.values.size());
  for (const Question& question : questions_) {
    keepWorst(question.name, question.judge.judgement());
    if (question.position) trial_.agreements[*question.position] = question.judge.agreements();
  }
  for (size_t i = 0; i < trial_.before.values.size(); ++i) {
    const auto& [name, was, optional] = trial_.before.values[i];
    // An engine shows only its results.
    const bool isDue = after_.hasEngine() ? name.kind == Observable::Kind::result : !optional;
    if (!isDue || name.kind == Observable::Kind::callCount || trial_.after.find(name)) continue;
    const Agreement agreement = isOpen(was) ? Agreement::open : Agreement::wrong;
    keepWorst(name, {agreement, FindingKind::missingValue});
    trial_.agreements[i] = {agreement};
  }
}

}  // namespace assay
