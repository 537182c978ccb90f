// The lines along which a trial can be changed by one number, so that a root search can steer it.
#pragma once

#include "harness/inputs/blueprint.h"
#include "harness/inputs/root_search.h"

namespace assay {

struct Move {
  enum class Kind : uint8_t {
    elements,  // sets some elements, each to a number of its own
    fill,      // sets all elements to one number
    shift,
    scale,   // by two to the power of the number
    extent,  // of the dynamic dimensions that are as long as the leaf's first
  };

  // Where the trial lies on the line; for elements, on that of each.
  std::vector<double> start(const Tensors& trial, const std::vector<Leaf>& declared) const;
  // `scale` is the usual size of the first leaf's floats.
  Line line(const Tensors& trial, double start, double scale) const;
  Tensors applied(Tensors trial, const std::vector<Leaf>& declared, const std::vector<double>& at) const;

  Kind kind;
  std::vector<size_t> leaves;  // only a scale takes several
  Ints positions;              // of the elements
};

// Whether the leaf's type leaves the extent of this axis open.
bool isDynamicAxis(const Leaf& leaf, size_t axis);

// With a new extent for each dynamic dimension that is chosen, by its leaf and its axis. Elements repeat as needed. The
// trial is unchanged if a leaf would grow too large.
Tensors resized(Tensors trial, const std::vector<Leaf>& declared, int64_t extent,
                const std::function<bool(size_t leaf, size_t axis)>& isChosen);

}  // namespace assay
