// The boundaries of one of two functions, the sides of each that trials have been on, and which to aim at next.
#pragma once

#include "harness/inputs/boundary.h"
#include "reports/conclusion.h"

namespace assay {

using reports::Side;

struct Target {
  bool hasSeen(Side side) const { return (sides >> static_cast<int>(side) & 1) != 0; }
  // Those that matter for its kind.
  std::vector<Side> unseenSides() const;
  // The two functions part a few ops from it.
  bool isNearChange() const;
  // The lower, the sooner it is to be aimed at. Absent once it has had its share.
  std::optional<int> rank() const;

  Boundary boundary;
  int distance;  // from where the functions part
  unsigned sides = 0;
  std::shared_ptr<const Tensors> reacher;  // a trial on which its op runs
  int attempts = 0;
  int hits = 0;
};

class Targets : public Listener {
 public:
  Targets(const Dataflow& flow, const Dataflow& other);

  // Whether listening to a run can still show anything new.
  bool areOpen() const { return open_ > 0; }
  // What the last run showed counts only once its trial has been compared.
  void keepRun(const std::shared_ptr<const Tensors>& trial);
  void dropRun() { shown_.clear(); }

  std::vector<Target>& all() { return targets_; }
  const std::vector<Target>& all() const { return targets_; }
  // Comparisons that may have to come out a certain way together: those that one boolean is made of, and those nearest
  // to the change.
  const std::vector<std::vector<Boundary>>& conjunctions() const { return conjunctions_; }

 private:
  void onOperands(size_t instance, Operands operands) override { note(instance, operands, false); }
  void onResult(size_t instance, const Tensor& result) override { note(instance, std::array{&result}, true); }
  void note(size_t instance, Operands operands, bool isResult);
  void findConjunctions(const std::vector<int>& distances);

  const Dataflow& flow_;
  std::vector<Target> targets_;
  std::vector<size_t> firstOf_;  // for each instance, and one past the last
  std::vector<bool> isOpen_;
  size_t open_ = 0;
  std::map<size_t, unsigned> shown_;
  std::vector<std::vector<Boundary>> conjunctions_;
  Reading reading_;
};

}  // namespace assay
