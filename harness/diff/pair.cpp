#include "harness/diff/pair.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/accuracy.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/convert.h"

namespace assay {
namespace {

constexpr std::array<size_t, 2> kJitteredRuns{6, 32};
constexpr int64_t kMostWorkToJitterLong = 4'000'000;
// A run may take this many times what BEFORE has taken, and these amounts in any case.
constexpr int64_t kHeadroom = 64;
constexpr int64_t kLeastSteps = 200'000;
constexpr int64_t kLeastStepsOfAfter = 5'000'000;
constexpr int64_t kLeastTensorBytes = 64 << 20;

bool holdsSpecial(const Tensor& leaf) {
  return leaf.type().is(kInexact) && std::ranges::any_of(toVector<Complex128>(leaf), [&](Complex128 x) {
           return isSpecial(x.real(), leaf.type()) || isSpecial(x.imag(), leaf.type());
         });
}

bool isModest(const Tensor& leaf) {
  return !leaf.type().is(kInexact) ||
         std::ranges::all_of(toVector<Complex128>(leaf), [](Complex128 x) { return std::abs(x) <= 2; });
}

bool isObstacle(const std::optional<Error>& error) {
  return error && (error->kind == ErrorKind::unsupported || error->kind == ErrorKind::limit ||
                   error->kind == ErrorKind::internal);
}

void note(Trial& trial, Agreement agreement, Finding finding, double allowed = 0) {
  if (agreement <= trial.agreement) return;
  trial.agreement = agreement;
  trial.finding = std::move(finding);
  trial.allowed = allowed;
}

void note(Trial& trial, FindingKind kind, const Observable& name, const Judgement& judgement) {
  note(trial, judgement.agreement, {.kind = kind, .value = name, .difference = judgement.difference},
       judgement.allowed);
}

// An op that was never called has no count.
void judgeCallCounts(Trial& trial) {
  for (const Behavior* behavior : {&trial.before, &trial.after}) {
    for (const Observed& observed : behavior->values) {
      if (observed.name.kind != Observable::Kind::callCount) continue;
      const auto countIn = [&](const Behavior& side) {
        return side.find(observed.name) ? side.find(observed.name) : Tensor(dtype::i64);
      };
      note(trial, FindingKind::differentCalls, observed.name,
           judgeResult(countIn(trial.before), countIn(trial.after), {}));
    }
  }
}

}  // namespace

bool isSpecial(double x, ElementType type) {
  if (x == 0 || !std::isfinite(x)) return x != 0 || std::signbit(x);
  // The smallest floats have few values besides their ends, and the least normal f16 is an everyday number.
  if (type.component().bits() <= 8) return false;
  return std::abs(x) > type.largestFinite() / 4 || (type != dtype::f16 && std::abs(x) < 4 * type.smallestNormal());
}

Pair::Pair(ir::Function before, ir::Function after, const Registry& registry, RunOptions options, ModuleCache& cache,
           Engine* engine)
    : before_(before, registry, cache), after_(after, registry, cache, engine), options_(std::move(options)) {}

Roundings Pair::Variations::of(const Observable& name) const {
  Roundings roundings{.wide = wide.find(name)};
  for (const Behavior& behavior : jittered) {
    roundings.quantizes = roundings.quantizes || behavior.quantizes;
    if (Tensor value = behavior.find(name)) roundings.jittered.push_back(std::move(value));
  }
  return roundings;
}

RunOptions Pair::bounded() const {
  RunOptions options = options_;
  options.maxSteps = std::min(options.maxSteps, kLeastSteps + kHeadroom * mostSteps_);
  options.maxTensorBytes = std::min(options.maxTensorBytes, kLeastTensorBytes + kHeadroom * largestTensor_);
  return options;
}

// A limit that is ours and not the user's says how it came about.
void Pair::explainLimit(Trial& trial, const RunOptions& patient) const {
  Error& error = *trial.after.error;
  if (error.cause == Cause::steps && patient.maxSteps < options_.maxSteps)
    error.message = concat("AFTER does not end in ", patient.maxSteps, " steps; BEFORE takes ", trial.before.steps);
  if (error.cause == Cause::tensorBytes &&
      patient.maxTensorBytes < std::min(options_.maxTensorBytes, tensorLimits().bytes))
    error.message = concat("AFTER makes a tensor of over ", patient.maxTensorBytes, " bytes; BEFORE's largest has ",
                           trial.before.largestTensor);
}

Behavior Pair::charged(Behavior behavior) {
  work_ += behavior.work;
  return behavior;
}

void Pair::judge(Trial& trial, const Variations& ofBefore, const Variations& ofAfter) const {
  trial.agreement = Agreement::identical;
  if (const std::optional<Error>& error = trial.after.error) {
    const auto raises = [](const Behavior& behavior) { return behavior.error && !isObstacle(behavior.error); };
    const auto finishes = [](const Behavior& behavior) { return !behavior.error; };
    const bool flips = error->kind == ErrorKind::runtime && (std::ranges::any_of(ofBefore.jittered, raises) ||
                                                             std::ranges::any_of(ofAfter.jittered, finishes));
    Finding finding = *findingOf(*error);
    if (finding.kind == FindingKind::failedCheck) finding.kind = FindingKind::unexpectedError;
    return note(trial, flips ? Agreement::unstable : Agreement::wrong, std::move(finding));
  }
  judgeCallCounts(trial);
  for (const auto& [name, was, optional] : trial.before.values) {
    if (name.kind == Observable::Kind::callCount) continue;
    const Tensor is = trial.after.find(name);
    if (!is) {
      if (!optional && !was.unspecified())
        note(trial, Agreement::wrong, {.kind = FindingKind::missingValue, .value = name});
    } else if (was.unspecified()) {
      trial.differsUnderMark = trial.differsUnderMark || judgeResult(was, is, {}).agreement > Agreement::rounding;
    } else {
      const FindingKind kind = is.shape() != was.shape() ? FindingKind::wrongShape : FindingKind::wrongValue;
      const Roundings others = after_.hasEngine() ? roundingsOfEngine(was, is, trial.leaves) : ofAfter.of(name);
      note(trial, kind, name, judgeResult(was, is, ofBefore.of(name), others));
      if (is.unspecified() && is.size() > 0)
        note(trial, Agreement::wrong, {.kind = FindingKind::unspecifiedValue, .value = name});
    }
  }
}

// Each stage costs more runs, and is needed only if the one before it leaves a difference unexplained.
void Pair::investigate(Trial& trial, const Builder& build, const RunOptions& options) {
  Variations ofBefore;
  Variations ofAfter;
  const auto isSettled = [&] {
    judge(trial, ofBefore, ofAfter);
    return trial.agreement < Agreement::unstable;
  };
  if (isSettled()) return;
  ofBefore.wide = charged(before_.runWide(build(trial.leaves), options));
  if (isSettled()) return;
  // An engine cannot be made to round otherwise, so BEFORE errs in its place.
  const bool varies = !after_.hasEngine();
  if (varies) ofAfter.wide = charged(after_.runWide(build(trial.leaves), options));
  // What leaves even the range of f64 from modest inputs is a division by zero or its like, and no overflow.
  if (ofAfter.wide.leftRange && std::ranges::all_of(trial.leaves, isModest)) trial.after.leftRange = false;
  for (const size_t count : kJitteredRuns) {
    if (!ofBefore.jittered.empty() && trial.before.work + trial.after.work > kMostWorkToJitterLong) return;
    for (size_t seed = ofBefore.jittered.size() + 1; seed <= count; ++seed) {
      ofBefore.jittered.push_back(charged(before_.runJittered(build(trial.leaves), options, {seed, !varies})));
      if (varies) ofAfter.jittered.push_back(charged(after_.runJittered(build(trial.leaves), options, {seed})));
    }
    if (isSettled()) return;
  }
}

Trial Pair::attempt(const Tensors& leaves, const Builder& build, bool guessed) {
  using Standing = Trial::Standing;
  checkCancelled(options_);
  Trial trial{.leaves = leaves};
  trial.before = charged(before_.run(build(leaves), guessed ? bounded() : options_));
  if (trial.before.error) {
    trial.standing = isObstacle(trial.before.error) ? Standing::stuck : Standing::raised;
    if (guessed || trial.standing != Standing::raised) return trial;
    RunOptions roomy = bounded();
    roomy.maxTensorBytes = options_.maxTensorBytes;
    trial.after = charged(after_.run(build(leaves), roomy));
    return trial;
  }
  if (!guessed) mostSteps_ = std::max(mostSteps_, trial.before.steps + trial.before.work / kHeadroom);
  largestTensor_ = std::max(largestTensor_, trial.before.largestTensor);
  RunOptions patient = bounded();
  if (!guessed) patient.maxSteps = std::min(options_.maxSteps, kLeastStepsOfAfter + patient.maxSteps);
  trial.after = charged(after_.run(build(leaves), patient));
  if (isObstacle(trial.after.error)) {
    trial.standing = Standing::stuck;
    explainLimit(trial, patient);
    return trial;
  }
  if (!guessed) mostSteps_ = std::max(mostSteps_, trial.after.steps);

  investigate(trial, build, bounded());
  trial.needsSpecial = std::ranges::any_of(leaves, holdsSpecial) || trial.before.madeNaN || trial.before.leftRange ||
                       trial.after.leftRange;
  const auto isMarked = [](const Observed& observed) { return observed.value.unspecified(); };
  if (trial.agreement == Agreement::wrong) {
    if (trial.after.saturated && !trial.before.saturated && trial.finding.kind == FindingKind::wrongValue)
      trial.standing = Standing::clipped;
    const bool isAboutNumbers = !trial.after.error || trial.after.error->kind != ErrorKind::invalid;
    if (trial.needsSpecial && isAboutNumbers) trial.agreement = Agreement::special;
  } else if (!trial.before.values.empty() && std::ranges::all_of(trial.before.values, isMarked)) {
    trial.standing = Standing::unspecified;
  }
  return trial;
}

}  // namespace assay
