#include "harness/diff/verdict.h"

#include "harness/diff/counterexample.h"

namespace assay {
namespace {

using Standing = Trial::Standing;

constexpr size_t kBranchesShown = 8;
constexpr int kMostSpecialPerFinite = 8;

std::string unreachedText(const Pair& pair) {
  std::vector<std::string> places;
  for (const auto& [side, subject] : {std::pair("BEFORE", &pair.before()), {"AFTER", &pair.after()}}) {
    for (const Branch& branch : subject->unreached()) {
      const ir::Op owner = branch.block.parent();
      const std::vector<ir::Op> ops = branch.block.ops();
      const std::string name = owner.name() == "func.func" ? concat("@", ir::Function(owner).symbol())
                                                           : concat("a region of ", owner.name());
      places.push_back(concat(name, " (", side, " line ", (ops.empty() ? owner : ops[0]).location().line, ")"));
    }
  }
  if (places.empty()) return "every branch was reached";
  std::string text = "never reached: ";
  for (size_t i = 0; i < places.size() && i < kBranchesShown; ++i) text += concat(i == 0 ? "" : ", ", places[i]);
  return places.size() > kBranchesShown ? concat(text, " and ", places.size() - kBranchesShown, " more") : text;
}

std::string specialText(const Trial& trial) { return "differs through NaN, infinity, -0 or overflow: " + trial.text; }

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
  if (wouldShow(trial)) this->*placeOf(trial) = std::move(trial);
}

bool Verdict::isSettled() const {
  return wrong_ || (obstacle_ && (compared_ == 0 || obstacle_->kind == ErrorKind::limit));
}

// Why no finding does not amount to equivalence; empty if it does.
std::string Verdict::doubt() const {
  if (unstable_) return "rounding alone can make them differ: " + unstable_->text;
  if (!unseen_.empty()) return concat(unseen_, " is an object whose contents cannot be compared");
  if (ieee_ && specialUnderMark_) return "they differ on special values, for which BEFORE is unspecified";
  if (clipped_ > compared_) return "most inputs lie outside the range that AFTER was quantized for";
  if (special_ && kMostSpecialPerFinite * finiteAgreed_ < count(Agreement::special) &&
      (!isGiven || special_->leaves.empty()))
    return "hardly any input keeps to finite numbers, and it " + specialText(*special_);
  if (compared_ > 0 || (isGiven && bothRaised_ > 0)) return "";
  if (wasUnspecified_) return "all that BEFORE gives is unspecified";
  return concat(isGiven ? "BEFORE does not run: " : "no input was found on which BEFORE runs: ", noInput_->summary());
}

std::string Verdict::equivalenceText(const Pair& pair) const {
  if (compared_ == 0) return "equivalent on 1 input, on which both raise an error; " + unreachedText(pair);
  std::string parts;
  for (const auto& [number, what] : {std::pair(count(Agreement::rounding), " within rounding"),
                                     {count(Agreement::quantization), " within quantization noise"},
                                     {count(Agreement::special), " equal but for special values"},
                                     {clipped_, " more outside the quantized range"}}) {
    if (number > 0) parts += concat(parts.empty() ? " (" : ", ", number, what);
  }
  return concat(special_ ? "equivalent for finite numbers on " : "equivalent on ", counted(compared_, "input"), parts,
                parts.empty() ? "; " : "); ", unreachedText(pair));
}

std::optional<Trial> Verdict::conclude(const Pair& pair, CaseResult& result) {
  if (wrong_ || (ieee_ && special_)) {
    Trial& finding = wrong_ ? *wrong_ : *special_;
    result.status = Status::fail;
    result.reason = wrong_ ? concat(finding.kind, ": ", finding.text) : specialText(finding);
    result.detail = counterexampleText(finding);
    if (finding.after.error) result.op = finding.after.error->op;
    return std::move(finding);
  }
  if (compared_ == 0 && noInput_ && (noInput_->kind == ErrorKind::unsupported || noInput_->kind == ErrorKind::internal))
    noteObstacle(*noInput_);
  if (obstacle_) {
    const int line = result.line;
    recordError(*obstacle_, result);
    result.line = line;
    return std::nullopt;
  }
  if (const std::string why = doubt(); !why.empty()) {
    result.status = Status::inconclusive;
    result.reason = why;
    if (unstable_ || special_) result.detail = counterexampleText(unstable_ ? *unstable_ : *special_);
    return std::nullopt;
  }
  result.reason = equivalenceText(pair);
  if (special_) result.detail = concat("  note: it ", specialText(*special_), "\n", counterexampleText(*special_));
  return std::nullopt;
}

}  // namespace assay
