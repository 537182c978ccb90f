#include "harness/diff/verdict.h"

#include "harness/diff/counterexample.h"

namespace assay {
namespace {

using reports::Doubt;
using reports::Status;
using Standing = Trial::Standing;

constexpr int kMostSpecialPerFinite = 8;

reports::MissedBranch missed(const Branch& branch, bool isInAfter) {
  const ir::Op owner = branch.block.parent();
  const std::vector<ir::Op> ops = branch.block.ops();
  const int line = (ops.empty() ? owner : ops[0]).location().line;
  if (owner.name() != "func.func") return {.isInAfter = isInAfter, .op = std::string(owner.name()), .line = line};
  return {.isInAfter = isInAfter, .function = std::string(ir::Function(owner).symbol()), .line = line};
}

}  // namespace

std::optional<Trial> Verdict::* Verdict::placeOf(const Trial& trial) const {
  if (trial.standing != Standing::compared) return nullptr;
  switch (trial.agreement) {
    case Agreement::wrong:
      return &Verdict::wrong_;
    case Agreement::special:
      return &Verdict::special_;
    case Agreement::unstable:
      return trial.needsSpecial && !ieee_ ? &Verdict::special_ : &Verdict::unstable_;
    default:
      return nullptr;
  }
}

bool Verdict::wouldShow(const Trial& trial) const { return placeOf(trial) != nullptr && !(this->*placeOf(trial)); }

void Verdict::noteObstacle(const Error& error) {
  if (!obstacle_) obstacle_ = error;
}

void Verdict::add(Trial trial) {
  specialUnderMark_ = specialUnderMark_ || (trial.differsUnderMark && trial.needsSpecial);
  if (!trial.before.unseen.empty()) unseen_ = trial.before.unseen[0];
  switch (trial.standing) {
    case Standing::raised:
      if (trial.before.error->kind == ErrorKind::runtime && trial.after.error &&
          trial.after.error->kind == ErrorKind::runtime) {
        ++bothRaised_;
      }
      return noteNoInput(*trial.before.error);
    case Standing::unspecified:
      wasUnspecified_ = true;
      return;
    case Standing::clipped:
      ++clipped_;
      return;
    case Standing::stuck:
      return noteObstacle(trial.before.error ? *trial.before.error : *trial.after.error);
    case Standing::compared:
      break;
  }
  ++compared_;
  ++counts_[static_cast<size_t>(placeOf(trial) == &Verdict::special_ ? Agreement::special : trial.agreement)];
  if (trial.agreement < Agreement::special && !trial.needsSpecial) ++finiteAgreed_;
  trial.finding.needsSpecial = placeOf(trial) == &Verdict::special_;
  if (wouldShow(trial)) this->*placeOf(trial) = std::move(trial);
}

bool Verdict::isSettled() const {
  return wrong_ || (obstacle_ && (compared_ == 0 || obstacle_->kind == ErrorKind::limit));
}

// Why no finding does not amount to equivalence, if it does not.
Doubt Verdict::doubt() const {
  if (unstable_) return Doubt::unstable;
  if (unseen_) return Doubt::unseenObject;
  if (ieee_ && specialUnderMark_) return Doubt::specialUnderMark;
  if (clipped_ > compared_) return Doubt::mostlyClipped;
  if (special_ && kMostSpecialPerFinite * finiteAgreed_ < count(Agreement::special) &&
      (!isGiven || special_->leaves.empty()))
    return Doubt::hardlyFinite;
  if (compared_ > 0 || (isGiven && bothRaised_ > 0)) return Doubt::none;
  if (wasUnspecified_) return Doubt::allUnspecified;
  return isGiven ? Doubt::givenInputRaises : Doubt::noInput;
}

reports::Coverage Verdict::coverage(const Pair& pair) const {
  reports::Coverage coverage{compared_, count(Agreement::rounding), count(Agreement::quantization),
                             count(Agreement::special), clipped_};
  for (const Branch& branch : pair.before().unreached()) coverage.missed.push_back(missed(branch, false));
  for (const Branch& branch : pair.after().unreached()) coverage.missed.push_back(missed(branch, true));
  return coverage;
}

Comparison Verdict::conclude(const Pair& pair) {
  if (wrong_ || (ieee_ && special_)) {
    Trial& trial = wrong_ ? *wrong_ : *special_;
    return {{.status = Status::fail, .example = exampleOf(trial)}, std::move(trial)};
  }
  if (compared_ == 0 && noInput_ && (noInput_->kind == ErrorKind::unsupported || noInput_->kind == ErrorKind::internal))
    noteObstacle(*noInput_);
  if (obstacle_) return {reports::stoppedBy(*obstacle_)};

  reports::Conclusion conclusion{.doubt = doubt(), .unseen = unseen_, .coverage = coverage(pair)};
  if (conclusion.doubt != Doubt::none) {
    conclusion.status = Status::inconclusive;
    conclusion.error = noInput_;
  }
  if (unstable_ || special_) conclusion.example = exampleOf(unstable_ ? *unstable_ : *special_);
  return {std::move(conclusion)};
}

}  // namespace assay
