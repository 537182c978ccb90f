// Batch normalization of a float tensor, computed in f64 and rounded once.
#pragma once

#include "interpreter/value/tensor.h"

namespace assay::math {

// One entry for each index along the axis.
struct FeatureStatistics {
  std::vector<double> means;
  std::vector<double> deviations;
  std::vector<double> scales;
  std::vector<double> offsets;
};

// scale * ((x - mean) / deviation) + offset.
Tensor normalizeFeatures(Tensor x, int64_t axis, const FeatureStatistics& statistics);

}  // namespace assay::math
