#include "interpreter/math/batch_norm.h"

#include "interpreter/math/axes.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

template <class T>
void normalize(T* __restrict x, AxisSplit split, const FeatureStatistics& statistics) {
  const auto& [means, deviations, scales, offsets] = statistics;
  const auto normalized = [&](double value, int64_t f) {
    return static_cast<T>(scales[f] * ((value - means[f]) / deviations[f]) + offsets[f]);
  };
  for (int64_t item = 0; item < split.outer; ++item, x += split.length * split.inner) {
    if (split.inner == 1) {
      for (int64_t f = 0; f < split.length; ++f) x[f] = normalized(x[f], f);
      continue;
    }
    for (int64_t f = 0; f < split.length; ++f) {
      for (int64_t i = f * split.inner; i < (f + 1) * split.inner; ++i) x[i] = normalized(x[i], f);
    }
  }
}

}  // namespace

Tensor normalizeFeatures(Tensor x, int64_t axis, const FeatureStatistics& statistics) {
  const AxisSplit split(x.shape(), axis);
  if (x.size() == 0) return x;
  if (x.type() == dtype::f32) {
    normalize(x.mutableElements<float>().data(), split, statistics);
    return x;
  }
  Tensor wide = convert(x, dtype::f64);
  normalize(wide.mutableElements<double>().data(), split, statistics);
  return convert(wide, x.type());
}

}  // namespace assay::math
