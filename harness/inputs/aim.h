// Steers a trial onto a boundary and to either side of it, through whatever ops lie between.
#pragma once

#include "harness/inputs/boundary.h"
#include "harness/inputs/moves.h"
#include "harness/inputs/styles.h"

namespace assay {

class Aim {
 public:
  // What it is given must outlive it.
  Aim(Probe& probe, const std::vector<Leaf>& leaves, const std::vector<Prior>& priors, const Constants& constants,
      Random& random)
      : probe_(probe), leaves_(leaves), priors_(priors), constants_(constants), random_(random) {}

  // A comparison, and how it is to come out.
  struct Wish {
    Boundary comparison;
    bool outcome;
  };
  struct Way {
    int attempt = 0;  // the first ones take the likeliest moves

    bool mustBeExact = false;
    std::vector<Wish> wishes;  // for the element that meets the boundary
  };

  // Trials on the boundary and beside it, or none if it was not met. They come from the first of the `starts` on which
  // its op runs.
  std::vector<Tensors> around(const Boundary& boundary, const std::vector<Tensors>& starts, const Way& way);
  // The trial, changed so that each wish in turn is met at one element, as far as it can be.
  Tensors satisfying(const std::vector<Wish>& wishes, Tensors trial, size_t element = 0);

 private:
  struct Shot : Reading {
    std::vector<bool> outcomes;  // of a comparison
  };
  // A move that has met the boundary.
  struct Hit {
    Move move;
    std::vector<double> at;
    bool isExact;
    // How far along each line the value is halfway to the next constant, where the other function may have its
    // boundary. Not finite if that is unknown.
    std::vector<double> halfways;
  };

  Shot read(const Boundary& boundary, const Tensors& trial);
  std::vector<Dataflow::Source> sourcesOf(const Boundary& boundary, const Tensors& trial) const;
  std::vector<Move> movesOf(const Boundary& boundary, const Tensors& trial, const Shot& shot);
  void locate(Move& move, const Boundary& boundary, const Tensors& trial, const Shot& shot, size_t focus);
  std::optional<Hit> follow(const Boundary& boundary, const Tensors& trial, const Move& move, const Shot& ofTrial,
                            std::optional<size_t> focus);
  Tensors polished(const Boundary& boundary, Tensors trial);
  Tensors besideHit(const Hit& hit, const Tensors& trial, size_t turn) const;
  bool isCostly() const;

  Probe& probe_;
  const std::vector<Leaf>& leaves_;
  const std::vector<Prior>& priors_;
  const Constants& constants_;
  Random& random_;
};

}  // namespace assay
