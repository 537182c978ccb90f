// Adds up the trials of two functions.
#pragma once

#include "harness/diff/compare.h"

namespace assay {

class Verdict {
 public:
  explicit Verdict(bool ieee) : ieee_(ieee) {}

  // Whether the trial would be kept as an example, and so is worth shrinking.
  bool wouldShow(const Trial& trial) const;
  void add(Trial trial);
  void noteNoInput(const Error& error) { noInput_ = error; }
  void noteObstacle(const Error& error);

  // No further input can change it.
  bool isSettled() const;

  Comparison conclude(const Pair& pair);

  bool isGiven = false;  // the user chose the inputs, or the function takes none

 private:
  // Where a trial with a difference is kept as an example, if anywhere.
  std::optional<Trial> Verdict::* placeOf(const Trial& trial) const;
  int count(Agreement agreement) const { return counts_[static_cast<size_t>(agreement)]; }
  reports::Doubt doubt() const;
  reports::Coverage coverage(const Pair& pair) const;

  bool ieee_;
  std::array<int, static_cast<size_t>(Agreement::wrong) + 1> counts_{};  // of the trials that were compared
  int compared_ = 0;
  int finiteAgreed_ = 0;
  int bothRaised_ = 0;
  int clipped_ = 0;
  std::optional<Trial> wrong_;
  std::optional<Trial> special_;
  std::optional<Trial> unstable_;
  std::optional<Error> obstacle_;
  std::optional<Error> noInput_;
  std::optional<Observable> unseen_;
  bool wasUnspecified_ = false;
  bool specialUnderMark_ = false;
};

}  // namespace assay
