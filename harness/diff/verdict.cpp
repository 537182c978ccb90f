#include "harness/diff/verdict.h"

#include <algorithm>

#include "harness/diff/counterexample.h"
#include "harness/diff/exactness.h"
#include "harness/diff/special.h"
#include "interpreter/value/cause.h"

namespace assay {
namespace {

using reports::Doubt;
using reports::Status;
using Standing = Trial::Standing;

reports::MissedBranch missed(const Branch& branch, bool isInAfter) {
  const ir::Op owner = branch.block.parent();
  const std::vector<ir::Op> ops = branch.block.ops();
  const int line = (ops.empty() ? owner : ops[0]).location().line;
  if (owner.name() != "func.func") return {.isInAfter = isInAfter, .op = std::string(owner.name()), .line = line};
  return {.isInAfter = isInAfter, .function = std::string(ir::Function(owner).symbol()), .line = line};
}

bool branches(ir::Function function) {
  return std::ranges::any_of(branchesOf(function), [](const Branch& branch) {
    const OpFacts facts = factsOf(branch.chooser);
    return facts.is(Fact::branch) || facts.is(Fact::loop) || branch.block.parent().regions()[0].blocks().size() > 1;
  });
}

}  // namespace

bool Verdict::wouldShow(const Trial& trial) const {
  return trial.standing == Standing::compared && trial.agreement > Agreement::open && !exampleAt(trial.agreement);
}

void Verdict::noteObstacle(const Error& error) {
  if (!obstacle_) obstacle_ = error;
}

void Verdict::add(Trial trial) {
  if (!trial.before.unseen.empty()) unseen_ = trial.before.unseen[0];
  if (trial.standing == Standing::stuck) {
    const Error& error = trial.before.error ? *trial.before.error : *trial.after.error;
    // A kernel refuses a special value for which its engine has no meaning.
    const bool isRefusedValue =
        error.kind == ErrorKind::unsupported && error.cause != Cause::unknownOp && holdsSpecial(trial.leaves);
    if (!obstacle_ && error.kind == ErrorKind::limit) endless_ = std::move(trial.inputs);
    return isRefusedValue && !isGiven ? noteNoInput(error) : noteObstacle(error);
  }
  if (trial.standing == Standing::raised) {
    const auto mustRaise = [](const std::optional<Error>& error) {
      return error && error->kind == ErrorKind::runtime && !error->isOptional;
    };
    bothRaised_ += mustRaise(trial.before.error) && mustRaise(trial.after.error) ? 1 : 0;
    return noteNoInput(*trial.before.error);
  }
  ++compared_;
  ++counts_[static_cast<size_t>(trial.agreement)];
  withElements_ += std::ranges::any_of(trial.leaves, &Tensor::size) ? 1 : 0;
  ledger_.add(trial);
  newReads_.add(trial);
  if (wouldShow(trial)) examples_[static_cast<size_t>(trial.agreement)] = std::move(trial);
}

bool Verdict::isSettled() const {
  // Where AFTER does not end on one input, another may still show a finding.
  const bool isStopped = obstacle_ && (compared_ == 0 || (obstacle_->kind == ErrorKind::limit && endless_.empty()));
  return exampleAt(Agreement::wrong) || isStopped;
}

// Why no finding does not amount to equivalence, if it does not.
void Verdict::addDoubt(reports::Conclusion& conclusion, ir::Function before) const {
  const auto isNaNDue = [&](const Observable& value) {
    return value.kind == Observable::Kind::result && spellsNaN(before, value.position);
  };
  const bool hasAllInputs = isGiven || hasFewInputs;
  if (const std::optional<Observable> read = newReads_.first()) {
    conclusion.doubt = Doubt::newRead;
    conclusion.uncompared = read;
  } else if (const std::optional<Ledger::Gap> gap = ledger_.gap(hasAllInputs, isNaNDue)) {
    conclusion.doubt = gap->doubt;
    conclusion.uncompared = gap->value;
  } else if (unseen_) {
    conclusion.doubt = Doubt::unseenObject;
    conclusion.uncompared = unseen_;
  } else if (compared_ == 0 && !(isGiven && bothRaised_ > 0)) {
    conclusion.doubt = isGiven ? Doubt::givenInputRaises : Doubt::noInput;
    conclusion.error = noInput_;
  } else if (withElements_ < kLeastInputs && !hasAllInputs) {
    conclusion.coverage.compared = withElements_;
    conclusion.doubt = Doubt::tooFewInputs;
  }
  if (conclusion.doubt != Doubt::none) conclusion.status = Status::inconclusive;
}

reports::Coverage Verdict::coverage(const Pair& pair) const {
  reports::Coverage coverage{.compared = compared_,
                             .withinRounding = count(Agreement::rounding),
                             .withinQuantization = count(Agreement::quantization),
                             .unspecified = count(Agreement::open),
                             .special = count(Agreement::excused),
                             .clipped = count(Agreement::clipped),
                             .unstable = count(Agreement::unstable),
                             .unfinished = unfinished_,
                             .open = ledger_.alwaysOpen(),
                             .hasBranches = branches(pair.before().function()) || branches(pair.after().function())};
  for (const Branch& branch : pair.before().unreached()) coverage.missed.push_back(missed(branch, false));
  for (const Branch& branch : pair.after().unreached()) coverage.missed.push_back(missed(branch, true));
  return coverage;
}

Comparison Verdict::conclude(const Pair& pair) {
  if (hasFinding()) {
    Trial& trial = *examples_[static_cast<size_t>(exampleAt(Agreement::wrong) ? Agreement::wrong : Agreement::special)];
    return {{.status = Status::fail, .example = exampleOf(trial)}, std::move(trial)};
  }
  if (compared_ == 0 && noInput_ && (noInput_->kind == ErrorKind::unsupported || noInput_->kind == ErrorKind::internal))
    noteObstacle(*noInput_);
  if (obstacle_) {
    Comparison stopped{reports::stoppedBy(*obstacle_)};
    if (!endless_.empty()) stopped.conclusion.example = {.inputs = endless_};
    return stopped;
  }

  reports::Conclusion conclusion{.coverage = coverage(pair)};
  addDoubt(conclusion, pair.before().function());
  // A trial stands at its worst element, so that every one with clipped elements may stand at unstable.
  if (conclusion.doubt == Doubt::mostlyClipped && !exampleAt(Agreement::clipped)) conclusion.doubt = Doubt::unstable;
  const std::optional<Trial>& example = exampleAt(conclusion.doubt == Doubt::unstable        ? Agreement::unstable
                                                  : conclusion.doubt == Doubt::mostlyClipped ? Agreement::clipped
                                                                                             : Agreement::excused);
  if (example) conclusion.example = exampleOf(*example);
  return {std::move(conclusion)};
}

}  // namespace assay
