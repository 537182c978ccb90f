// Every way to give some elements their values, each under a number.
#pragma once

#include "harness/diff/proof/patterns.h"

namespace assay::proof {

class Space {
 public:
  // Of at most kMostBits in all.
  Space(const std::vector<ElementType>& elements, bool finiteOnly);

  static constexpr int kMostBits = 20;

  int64_t size() const { return size_; }
  uint64_t patternAt(int64_t point, size_t element) const { return axes_[element].patterns[indexAt(point, element)]; }
  // The greatest magnitude among the floats, in which NaN counts as infinite.
  double magnitudeAt(int64_t point) const;

 private:
  struct Axis {
    Patterns patterns;
    std::vector<double> reals;  // none unless it is a float
    int64_t stride;
  };

  size_t indexAt(int64_t point, size_t element) const {
    return point / axes_[element].stride % axes_[element].patterns.size();
  }

  std::vector<Axis> axes_;
  int64_t size_ = 1;
};

}  // namespace assay::proof
