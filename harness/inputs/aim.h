// Steers a trial onto a boundary and to either side of it, through whatever ops lie between.
#pragma once

#include "harness/inputs/boundary.h"
#include "harness/inputs/moves.h"
#include "harness/inputs/styles.h"

namespace assay {

class Aim {
 public:
  // What it is given must outlive it.
  Aim(Probe& probe, const std::vector<Leaf>& leaves, const std::vector<Prior>& priors, Random& random)
      : probe_(probe), leaves_(leaves), priors_(priors), random_(random) {}

  // Trials on the boundary and at up to `beside` distances from it, or none if it was not met. Each `attempt` takes
  // another way there, from the first of the `starts` on which its op runs.
  std::vector<Tensors> around(const Boundary& boundary, const std::vector<Tensors>& starts, int attempt, int beside);
  // The trial, changed so that each comparison in turn gives its `wanted` outcome at one element, as far as it can be.
  Tensors satisfying(const std::vector<Boundary>& comparisons, const std::vector<bool>& wanted, Tensors trial);

 private:
  struct Shot : Reading {
    std::vector<bool> outcomes;  // of a comparison
  };
  // A move that has met the boundary.
  struct Hit {
    Move move;
    std::vector<double> at;
  };

  Shot read(const Boundary& boundary, const Tensors& trial);
  std::vector<Dataflow::Source> sourcesOf(const Boundary& boundary, const Tensors& trial) const;
  std::vector<Move> movesOf(const Boundary& boundary, const Tensors& trial, const Shot& shot);
  int64_t influentialElement(const Boundary& boundary, const Tensors& trial, size_t leaf, const Shot& shot,
                             size_t focus);
  std::optional<Hit> follow(const Boundary& boundary, const Tensors& trial, const Move& move, const Shot& ofTrial,
                            std::optional<size_t> focus);
  Tensors besideHit(const Hit& hit, const Tensors& trial, size_t turn) const;
  bool isCostly() const;

  Probe& probe_;
  const std::vector<Leaf>& leaves_;
  const std::vector<Prior>& priors_;
  Random& random_;
};

}  // namespace assay
