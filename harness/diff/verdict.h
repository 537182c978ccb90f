// Adds up the trials of two functions.
#pragma once

#include "harness/diff/compare.h"
#include "harness/diff/final_contents.h"
#include "harness/diff/ledger.h"

namespace assay {

class Verdict {
 public:
  // Fewer inputs than this show no equivalence, unless they are given or there are few.
  static constexpr int kLeastInputs = 8;

  // Whether the trial would be kept as an example, and so is worth shrinking.
  bool wouldShow(const Trial& trial) const;
  void add(Trial trial);
  void noteNoInput(const Error& error) { noInput_ = error; }
  void noteObstacle(const Error& error);
  void noteUnfinished() { ++unfinished_; }

  // No further input can change it.
  bool isSettled() const;
  // One that needs a special input does not settle it, since another may do without.
  bool hasFinding() const { return exampleAt(Agreement::wrong) || exampleAt(Agreement::special); }

  Comparison conclude(const Pair& pair);

  bool isGiven = false;       // the user chose the inputs, or there are no others
  bool hasFewInputs = false;  // so few that a search tries them all

 private:
  static constexpr size_t kAgreements = static_cast<size_t>(Agreement::wrong) + 1;

  const std::optional<Trial>& exampleAt(Agreement agreement) const { return examples_[static_cast<size_t>(agreement)]; }
  int count(Agreement agreement) const { return counts_[static_cast<size_t>(agreement)]; }
  void addDoubt(reports::Conclusion& conclusion, ir::Function before) const;
  reports::Coverage coverage(const Pair& pair) const;

  // By agreement, of the trials that were compared.
  std::array<int, kAgreements> counts_{};
  std::array<std::optional<Trial>, kAgreements> examples_;
  Ledger ledger_;
  NewReads newReads_;
  int compared_ = 0;
  int bothRaised_ = 0;
  int withElements_ = 0;  // of those compared
  int unfinished_ = 0;
  std::optional<Error> obstacle_;
  Tensors endless_;  // the input on which AFTER met the limit that is the obstacle
  std::optional<Error> noInput_;
  std::optional<Observable> unseen_;
};

}  // namespace assay
