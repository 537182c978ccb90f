// Makes a new trial by small changes to an old one, so that most of what its run showed is kept.
#pragma once

#include "harness/inputs/styles.h"

namespace assay {

class Breeder {
 public:
  // What it is given must outlive it.
  Breeder(Stylist& stylist, Random& random) : stylist_(stylist), random_(random) {}

  // Some of its elements may come from the mate. All shapes stay.
  Tensors child(Tensors parent, const Tensors& mate, const std::vector<Prior>& priors);

 private:
  Tensor changed(const Tensor& leaf, const Tensor& mate, const Prior& prior);
  Tensor blended(Tensor leaf, const Tensor& other);
  Tensor repeated(const Tensor& leaf);
  void moveRows(Tensors& trial, size_t leaf, const std::vector<Prior>& priors);

  Stylist& stylist_;
  Random& random_;
};

// Whether the child has floats of a magnitude beyond both its parent's and those of one draw. Changes upon changes
// would end near overflow, where any two orders of arithmetic differ.
bool hasStrayed(const Tensors& child, const Tensors& parent, const std::vector<Prior>& priors);

}  // namespace assay
