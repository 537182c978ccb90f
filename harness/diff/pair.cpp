#include "harness/diff/pair.h"

#include <algorithm>
#include <cmath>

#include <llvm/ADT/ScopeExit.h>

#include "harness/diff/accuracy.h"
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

void note(Trial& trial, const std::string& kind, const std::string& label, const Judgement& judgement) {
  if (judgement.agreement <= trial.agreement) return;
  trial.agreement = judgement.agreement;
  trial.kind = kind;
  trial.label = label;
  trial.text = label.empty() ? judgement.text : concat(label, " ", judgement.text);
  trial.allowed = judgement.allowed;
}

void judgeCallCounts(Trial& trial) {
  for (const Outcome* outcome : {&trial.before, &trial.after}) {
    for (const Observed& observed : outcome->values) {
      if (!observed.label.starts_with(kCallCountLabel)) continue;
      const auto countIn = [&](const Outcome& side) {
        return side.find(observed.label) ? side.find(observed.label) : Tensor(dtype::i64);
      };
      note(trial, "different calls", observed.label, judgeResult(countIn(trial.before), countIn(trial.after), {}));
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

Pair::Pair(ir::Function before, ir::Function after, const Registry& registry, RunOptions options, Engine engine)
    : before_(before, registry), after_(after, registry, std::move(engine)), options_(std::move(options)) {}

Roundings Pair::Variations::of(const std::string& label) const {
  Roundings roundings{.wide = wide.find(label)};
  for (const Outcome& outcome : jittered) {
    roundings.quantizes = roundings.quantizes || outcome.quantizes;
    if (Tensor value = outcome.find(label)) roundings.jittered.push_back(std::move(value));
  }
  return roundings;
}

RunOptions Pair::bounded() const {
  RunOptions options = options_;
  options.maxSteps = std::min(options.maxSteps, kLeastSteps + kHeadroom * mostSteps_);
  return options;
}

Outcome Pair::charged(Outcome outcome) {
  work_ += outcome.work;
  return outcome;
}

void Pair::judge(Trial& trial, const Variations& ofBefore, const Variations& ofAfter) const {
  trial.agreement = Agreement::identical;
  if (const std::optional<Error>& error = trial.after.error) {
    const auto raises = [](const Outcome& outcome) { return outcome.error && !isObstacle(outcome.error); };
    const auto finishes = [](const Outcome& outcome) { return !outcome.error; };
    const bool flips = error->kind == ErrorKind::runtime && (std::ranges::any_of(ofBefore.jittered, raises) ||
                                                             std::ranges::any_of(ofAfter.jittered, finishes));
    const char* kind = error->kind == ErrorKind::contradiction ? "false declared type"
                       : error->kind == ErrorKind::invalid     ? "ill-formed op"
                                                               : "new error";
    return note(trial, kind, "",
                {flips ? Agreement::unstable : Agreement::wrong, concat(error->location, ": ", error->summary())});
  }
  judgeCallCounts(trial);
  for (const auto& [label, was, optional] : trial.before.values) {
    if (label.starts_with(kCallCountLabel)) continue;
    const Tensor is = trial.after.find(label);
    if (!is) {
      if (!optional && !was.unspecified()) note(trial, "missing value", label, {Agreement::wrong, "is gone"});
    } else if (was.unspecified()) {
      trial.differsUnderMark = trial.differsUnderMark || judgeResult(was, is, {}).agreement > Agreement::rounding;
    } else {
      const char* kind = is.shape() != was.shape() ? "wrong shape" : "wrong value";
      const Roundings others = after_.hasEngine() ? roundingsOfEngine(was, is, trial.leaves) : ofAfter.of(label);
      note(trial, kind, label, judgeResult(was, is, ofBefore.of(label), others));
      if (is.unspecified() && is.size() > 0)
        note(trial, "new unspecified value", label, {Agreement::wrong, "is no longer specified"});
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
  const int64_t mostBytes = tensorLimits().bytes;
  const llvm::scope_exit restore([&] { tensorLimits().bytes = mostBytes; });
  const auto boundTensors = [&] {
    tensorLimits().bytes = std::min(mostBytes, kLeastTensorBytes + kHeadroom * largestTensor_);
  };
  Trial trial{.leaves = leaves};
  if (guessed) boundTensors();
  trial.before = charged(before_.run(build(leaves), guessed ? bounded() : options_));
  if (trial.before.error) {
    trial.standing = isObstacle(trial.before.error) ? Standing::stuck : Standing::raised;
    if (!guessed && trial.standing == Standing::raised) trial.after = charged(after_.run(build(leaves), bounded()));
    return trial;
  }
  if (!guessed) mostSteps_ = std::max(mostSteps_, trial.before.steps + trial.before.work / kHeadroom);
  largestTensor_ = std::max(largestTensor_, trial.before.largestTensor);
  boundTensors();
  RunOptions patient = bounded();
  if (!guessed) patient.maxSteps = std::min(options_.maxSteps, kLeastStepsOfAfter + patient.maxSteps);
  trial.after = charged(after_.run(build(leaves), patient));
  if (isObstacle(trial.after.error)) {
    trial.standing = Standing::stuck;
    if (patient.maxSteps < options_.maxSteps && trial.after.error->message.ends_with("(--max-steps)"))
      trial.after.error->message =
          concat("AFTER does not end in ", patient.maxSteps, " steps; BEFORE takes ", trial.before.steps);
    if (tensorLimits().bytes < mostBytes && trial.after.error->message.ends_with("(--max-tensor-bytes)"))
      trial.after.error->message = concat("AFTER makes a tensor of over ", tensorLimits().bytes,
                                          " bytes; BEFORE's largest has ", trial.before.largestTensor);
    return trial;
  }
  if (!guessed) mostSteps_ = std::max(mostSteps_, trial.after.steps);

  investigate(trial, build, bounded());
  trial.needsSpecial = std::ranges::any_of(leaves, holdsSpecial) || trial.before.madeNaN || trial.before.leftRange ||
                       trial.after.leftRange;
  const auto isMarked = [](const Observed& observed) { return observed.value.unspecified(); };
  if (trial.agreement == Agreement::wrong) {
    if (trial.after.saturated && !trial.before.saturated && trial.kind == "wrong value")
      trial.standing = Standing::clipped;
    const bool isAboutNumbers = !trial.after.error || trial.after.error->kind != ErrorKind::invalid;
    if (trial.needsSpecial && isAboutNumbers) trial.agreement = Agreement::special;
  } else if (!trial.before.values.empty() && std::ranges::all_of(trial.before.values, isMarked)) {
    trial.standing = Standing::unspecified;
  }
  return trial;
}

}  // namespace assay
