// The boundaries of one of two functions, the sides of each that trials have been on, and which to aim at next.
#pragma once

#include "harness/inputs/pool.h"
#include "harness/inputs/sides.h"

namespace assay {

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

class Targets {
 public:
  Targets(const Dataflow& flow, const Dataflow& other, const Constants& constants);

  std::vector<Boundary> boundaries() const;
  // Where a run can still show anything new.
  const std::vector<Watch>& watches() const { return watches_; }
  // Of a trial that has been compared.
  void keepRun(const std::shared_ptr<const Tensors>& trial, const Sides& sides);
  // At the boundaries near the change. Their places are `side` modulo 2.
  void addTraits(size_t side, const Sides& sides, std::vector<Trait>& traits) const;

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
  void findConjunctions(const std::vector<int>& distances);

  const Dataflow& flow_;
  std::vector<Target> targets_;
  std::vector<Watch> watches_;
  std::vector<std::vector<Boundary>> conjunctions_;
};

}  // namespace assay
