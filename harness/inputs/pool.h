// Keeps a trial for each trait that runs have shown, and picks those from which new trials are bred.
#pragma once

#include <map>
#include <memory>

#include "harness/inputs/random.h"
#include "interpreter/value/tensor.h"

namespace assay {

// Something that a run showed at one place.
struct Trait {
  enum class Kind : uint8_t {
    truth,  // some elements of a boolean were true
    side,   // some elements were on a side of a boundary
    split,  // the two functions gave an op values in which some elements were clearly different
  };

  // Counts are told apart by their powers of two, from none upward and from all downward.
  static Trait ofShare(Kind kind, size_t place, int64_t count, int64_t total);
  auto operator<=>(const Trait&) const = default;

  Kind kind;
  size_t place;
  int degree = 0;
};

class Pool {
 public:
  explicit Pool(Random& random) : random_(random) {}

  // Returns whether any trait is new.
  bool add(const std::shared_ptr<const Tensors>& trial, const std::vector<Trait>& traits);
  bool isEmpty() const { return niches_[0].empty() && niches_[1].empty(); }
  // One with a trait that few have had, or one that carried a difference far. The places of splits grow with their
  // distance from the change.
  Tensors pick();

 private:
  struct Niche {
    std::shared_ptr<const Tensors> trial;
    size_t place = 0;
    size_t richness = 0;
    int uses = 0;  // the trials that had the trait, and those that were bred for it
  };

  Random& random_;
  std::array<std::vector<Niche>, 2> niches_;  // of one function's traits, and of differences
  std::map<Trait, size_t> positions_;
};

}  // namespace assay
