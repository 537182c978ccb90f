// Turns Philox blocks into samples exactly as TensorFlow's CPU kernels do.
#pragma once

#include "interpreter/math/random_bits.h"
#include "interpreter/value/tensor.h"

namespace assay::tf {

// The blocks that a generator sets aside for each sample, however few it uses.
inline constexpr uint64_t kBlocksPerSample = 256;

// Floats in [0, 1), or integers over their whole range.
Tensor uniformSamples(math::PhiloxStream stream, ElementType type, const Shape& shape);
// In [low, high), which are scalars.
Tensor uniformIntegers(math::PhiloxStream stream, const Shape& shape, const Tensor& low, const Tensor& high);
Tensor normalSamples(math::PhiloxStream stream, ElementType type, const Shape& shape);
// Within two standard deviations.
Tensor truncatedNormalSamples(math::PhiloxStream stream, ElementType type, const Shape& shape);

// Runs of `batchSize` samples. Each parameter has one element, or one for each run.
struct NormalBounds {
  Tensor means;
  Tensor deviations;
  Tensor lows;
  Tensor highs;
};
Tensor boundedNormalSamples(math::PhiloxStream stream, const Shape& shape, int64_t batchSize,
                            const NormalBounds& bounds);

// `shape` ends in that of the parameters.
Tensor gammaSamples(math::PhiloxStream stream, const Shape& shape, const Tensor& alphas);
Tensor poissonSamples(math::PhiloxStream stream, ElementType type, const Shape& shape, const Tensor& rates);
Tensor binomialSamples(math::PhiloxStream stream, ElementType type, const Shape& shape, const Tensor& counts,
                       const Tensor& probabilities);

// `count` classes for each row of logits.
Tensor categoricalSamples(math::PhiloxStream stream, ElementType type, const Tensor& logits, int64_t count);

// Along the first axis.
Tensor shuffled(math::PhiloxStream stream, const Tensor& x);

}  // namespace assay::tf
