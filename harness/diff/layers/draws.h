// Inputs for a model whose data nobody has given: they keep to the range that it was quantized for.
#pragma once

#include "harness/diff/layers/pairing.h"
#include "harness/inputs/random.h"

namespace assay::layers {

class Draws {
 public:
  // The first of them fill each range evenly. The others are smooth, faint, or larger where there is no range.
  static constexpr int kSpread = 8;
  static constexpr int kCount = 16;

  Draws(ir::Function before, ir::Function after, const Pairing& pairing, const std::vector<Domain>& domains,
        uint64_t seed);

  // Nothing if an input is not of real numbers or has no rank. Only a search can tell what suits such a one.
  std::optional<Tensors> draw(int turn);
  // A range of 16 bits is symmetric even for data that is never negative. This keeps to the upper half of each such
  // one. Nothing if there is none.
  std::optional<Draws> withoutSigns() const;
  // The user's, and one for each real input that those leave open.
  const std::vector<Domain>& domains() const { return domains_; }

 private:
  struct Input {
    Shape shape;
    Interval range;
    bool isKnown;  // else the range is only what a model may be expected to bear
    bool hidesSign;
  };

  Tensor draw(const Input& input, int turn);

  std::vector<std::optional<Input>> inputs_;
  std::vector<Domain> domains_;
  Random random_;
};

}  // namespace assay::layers
