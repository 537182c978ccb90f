#include "harness/diff/pair.h"

#include <algorithm>
#include <climits>

#include "harness/diff/externals.h"
#include "harness/diff/final_contents.h"
#include "harness/diff/inquiry.h"
#include "harness/diff/transcript.h"
#include "interpreter/ir/origin.h"
#include "interpreter/value/cause.h"

namespace assay {
namespace {

// A run may take this many times what BEFORE has taken, and these amounts in any case.
constexpr int64_t kHeadroom = 64;
constexpr int64_t kLeastSteps = 200'000;
constexpr int64_t kLeastStepsOfAfter = 5'000'000;
constexpr int64_t kLeastTensorBytes = 64 << 20;
// Of BEFORE's usual steps. AFTER's grow with them, and must stay well within the headroom.
constexpr int64_t kOutsizedSteps = kHeadroom / 4;

// Inputs that are also tried with spread buffers.
constexpr int kSpreadInputs = 24;

bool isObstacle(const std::optional<Error>& error) {
  return error && (error->kind == ErrorKind::unsupported || error->kind == ErrorKind::limit ||
                   error->kind == ErrorKind::internal);
}

}  // namespace

Pair::Pair(ir::Function before, ir::Function after, const Registry& registry, RunOptions options, ModuleCache& cache,
           Engine* engine, Leeway leeway)
    : before_(before, registry, cache),
      after_(after, registry, cache, engine),
      globalsOfBefore_(engine == nullptr ? externalGlobalsOf(before) : std::vector<ir::Op>()),
      globalsOfAfter_(engine == nullptr ? externalGlobalsOf(after) : std::vector<ir::Op>()),
      options_(std::move(options)),
      leeway_(leeway),
      experience_{engine == nullptr && (canSpread(before) || canSpread(after)) ? kSpreadInputs : 0} {}

void Pair::add(const Reach& ofCopy) {
  before_.add(ofCopy[0]);
  after_.add(ofCopy[1]);
}

RunOptions Pair::bounded() const {
  RunOptions options = options_;
  options.maxSteps = std::min(options.maxSteps, kLeastSteps + kHeadroom * experience_.mostSteps);
  options.maxTensorBytes = std::min(options.maxTensorBytes, kLeastTensorBytes + kHeadroom * experience_.largestTensor);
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

Trial Pair::attempt(const Tensors& leaves, const Builder& build, bool guessed) {
  Trial trial = attemptAsPlaced(leaves, build, guessed);
  if (experience_.spreadsLeft == 0 || trial.standing != Trial::Standing::compared || trial.isFinding()) return trial;
  before_.placement().spread = after_.placement().spread = true;
  Trial spread = attemptAsPlaced(leaves, build, true);
  before_.placement().spread = after_.placement().spread = false;
  // A finding is shrunk next, for which any number of inputs is tried.
  experience_.spreadsLeft = spread.isFinding() ? INT_MAX : experience_.spreadsLeft - 1;
  if (!spread.isFinding()) return trial;
  spread.finding.notes.push_back({"this needs arguments with the offsets and strides of `assay run --spread-buffers`",
                                  after_.function().location()});
  return spread;
}

Trial Pair::attemptAsPlaced(const Tensors& leaves, const Builder& build, bool guessed) {
  using Standing = Trial::Standing;
  checkCancelled(options_);
  Trial trial{.leaves = leaves};
  before_.placement().presets = drawContents(globalsOfBefore_, options_.seed);
  trial.before = charged(before_.run(build(leaves), guessed ? bounded() : options_));
  if (trial.before.error) {
    trial.standing = isObstacle(trial.before.error) ? Standing::stuck : Standing::raised;
    if (guessed || trial.standing != Standing::raised) return trial;
    RunOptions roomy = bounded();
    roomy.maxTensorBytes = options_.maxTensorBytes;
    trial.after = charged(after_.run(build(leaves), roomy));
    return trial;
  }
  if (!guessed) {
    experience_.mostSteps = std::max(experience_.mostSteps, trial.before.steps + trial.before.work / kHeadroom);
    experience_.usualSteps = std::max(experience_.usualSteps, trial.before.steps);
    experience_.usualTensor = std::max(experience_.usualTensor, trial.before.largestTensor);
  }
  trial.isOutsized = trial.before.steps > kOutsizedSteps * experience_.usualSteps ||
                     trial.before.largestTensor > experience_.usualTensor;
  experience_.largestTensor = std::max(experience_.largestTensor, trial.before.largestTensor);
  after_.placement().presets = sizesOfOutParameters(after_.function(), trial.before.results);
  std::ranges::move(drawContents(globalsOfAfter_, options_.seed), std::back_inserter(after_.placement().presets));
  RunOptions patient = bounded();
  if (!trial.isOutsized) patient.maxSteps = std::min(options_.maxSteps, kLeastStepsOfAfter + patient.maxSteps);
  trial.after = charged(after_.run(build(leaves), patient));
  if (isObstacle(trial.after.error)) {
    trial.standing = Standing::stuck;
    explainLimit(trial, patient);
    // One such input decides against equivalence, so no other guess is worth the wait.
    if (!trial.isOutsized && trial.after.error->kind == ErrorKind::limit) experience_.usualSteps = 0;
    return trial;
  }
  observeAlike(before_.function(), after_.function(), trial);
  if (!guessed) experience_.mostSteps = std::max(experience_.mostSteps, trial.after.steps);
  if (!trial.after.error) alignPrinted(trial.before, trial.after, after_.hasEngine());
  for (Observed& value : trial.before.values)
    value.optional = value.optional || (leeway_.frozenVariables && value.name.kind == Observable::Kind::resource);

  RunOptions varied = bounded();
  varied.maxSteps = std::max(varied.maxSteps, std::min(options_.maxSteps, 2 * trial.after.steps));
  work_ += Inquiry(trial, before_, after_, [&] { return build(leaves); }, varied, leeway_).conduct();
  trial.finding.needsSpecial = trial.agreement == Agreement::special;
  if (const std::optional<Observable>& value = trial.finding.value; value && value->kind == Observable::Kind::result)
    trial.finding.notes = ir::resultNotes(before_.function(), value->position);
  return trial;
}

}  // namespace assay
