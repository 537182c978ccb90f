#include "harness/diff/proof/space.h"

#include <algorithm>
#include <cmath>

#include "interpreter/value/convert.h"

namespace assay::proof {

Space::Space(const std::vector<ElementType>& elements, bool finiteOnly) {
  for (const ElementType type : elements) {
    Axis axis{everyPattern(type, finiteOnly), {}, size_};
    if (type.is(kReal)) axis.reals = toVector<double>(fromPatterns(type, {std::ssize(axis.patterns)}, axis.patterns));
    size_ *= std::ssize(axis.patterns);
    axes_.push_back(std::move(axis));
  }
}

double Space::magnitudeAt(int64_t point) const {
  double greatest = 0;
  for (size_t i = 0; i < axes_.size(); ++i) {
    const double value = axes_[i].reals.empty() ? 0 : axes_[i].reals[indexAt(point, i)];
    greatest = std::isnan(value) ? HUGE_VAL : std::max(greatest, std::abs(value));
  }
  return greatest;
}

}  // namespace assay::proof
