// TensorFlow promises no order for the updates of a scatter whose indices repeat.
#pragma once

#include "interpreter/math/gather.h"

namespace assay::tf {

// math::scatter and math::scatterNd. Where updates that differ replace one element, it is marked.
Tensor scatterUnordered(Tensor x, const Tensor& indices, const Tensor& updates, math::Combine combine);
Tensor scatterNdUnordered(Tensor x, const Tensor& indices, const Tensor& updates, math::Combine combine,
                          math::BadIndex policy);

}  // namespace assay::tf
