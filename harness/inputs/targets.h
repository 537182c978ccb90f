// The boundaries of one of two functions, the sides of each that trials have been on, and which to aim at next.
#pragma once

#include "harness/inputs/boundary.h"
#include "harness/inputs/pool.h"
#include "reports/conclusion.h"

namespace assay {

using reports::Side;

// Of the compared trials, the one that had the largest share of a boundary's elements on one side.
struct Witness {
  std::shared_ptr<const Tensors> trial;
  double share = 0;
};

struct Target {
  bool hasSeen(Side side) const { return witnesses[static_cast<size_t>(side)].share > 0; }
  bool wasReached() const { return hasSeen(Side::below) || hasSeen(Side::on) || hasSeen(Side::above); }
  // Those that matter for its kind.
  std::vector<Side> unseenSides() const;
  // The two functions part a few ops from it.
  bool isNearChange() const;
  // Whether two functions can differ on it and nowhere beside it.
  bool isSharp() const;
  // The lower, the sooner it is to be aimed at. Absent once it has had its share.
  std::optional<int> rank() const;

  Boundary boundary;
  int distance;  // from where the functions part

  std::array<Witness, 3> witnesses;  // of each side
  int attempts = 0;
};

class Targets : public Listener {
 public:
  Targets(const Dataflow& flow, const Dataflow& other, const Constants& constants);

  // Whether listening to a run can still show anything new.
  bool areOpen() const { return open_ > 0; }
  // What the last run showed counts only once its trial has been compared.
  void keepRun(const std::shared_ptr<const Tensors>& trial);
  // Of the last run, at the boundaries near the change. Their places are `side` modulo 2.
  void addTraits(size_t side, std::vector<Trait>& traits) const;
  void dropRun() { shown_.clear(); }

  // Whether the functions part right at a decision, or at another boundary with a side that no trial has been on.
  bool isChangeAtBoundary() const;

  std::vector<Target>& all() { return targets_; }
  const std::vector<Target>& all() const { return targets_; }
  // Comparisons that may have to come out a certain way together: those that one boolean is made of, and those nearest
  // to the change.
  const std::vector<std::vector<Boundary>>& conjunctions() const { return conjunctions_; }
  // The other comparisons of the first conjunction that it is in; near the change, else those of the first of all.
  std::vector<Boundary> companionsOf(const Target& target) const;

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
  std::map<size_t, std::array<int64_t, 3>> shown_;  // how many elements were on each side
  std::vector<std::vector<Boundary>> conjunctions_;
  Reading reading_;
};

}  // namespace assay
