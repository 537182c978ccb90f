// Draws whole trials. The first few are of the kinds that show the most faults, since a large program gets no more.
#pragma once

#include "harness/inputs/blueprint.h"
#include "harness/inputs/styles.h"

namespace assay {

// A trial on which the function runs, and what is healthy for its leaves.
struct Base {
  Tensors model;
  std::vector<Prior> priors;
};

class Drawer {
 public:
  // What it is given must outlive it.
  Drawer(const std::vector<Leaf>& leaves, const Constants& constants, Stylist& stylist, Random& random);

  Style anyStyle(bool isSpecial);
  // Of its floats; the other leaves are healthy.
  Tensors inStyle(const Base& base, Style style);
  // By the next recipe.
  Tensors next(const Base& base, bool maySpecial);
  // The trial with healthy values for all but its floats, which seldom make a run fail.
  Tensors calmed(Tensors trial, const Base& base);

  // The base with other extents, from the sizes around each constant on. It may not run.
  std::optional<Base> nextResized(const Base& base);
  // A healthy trial whose indices take the next few of their values, until they have had them all.
  std::optional<Tensors> nextSweep(const Base& base);
  // A healthy trial with one special value at the start, middle or end of a leaf, until each has been at each; then a
  // few vast ones.
  std::optional<Tensors> nextSpecial(const Base& base);

 private:
  // Which leaves a recipe's style is for. The others are healthy.
  enum class Scope : uint8_t { all, floats, others, activations, one, half, eachItsOwn, twins };
  struct Recipe {
    Style style;
    Scope scope;
    bool isSpecial = false;
  };

  Recipe nextRecipe(bool maySpecial);

  void makeTwins(Tensors& trial, const Base& base);

  const std::vector<Leaf>& leaves_;
  Random& random_;
  Stylist& stylist_;
  Ints extents_;
  size_t recipes_ = 0;
  size_t resizings_ = 0;
  int64_t sweeps_ = 0;
  size_t specials_ = 0;
};

}  // namespace assay
