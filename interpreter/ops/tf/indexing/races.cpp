#include "interpreter/ops/tf/indexing/races.h"

#include "interpreter/math/identical.h"
#include "interpreter/value/marks.h"

namespace assay::tf {
namespace {

using math::Combine;

// `kept` has, for each update, what its element holds in the end. `scatter` puts marks where the updates went.
template <class Scatter>
void markLost(Tensor& result, const Tensor& updates, const Tensor& kept, const Scatter& scatter) {
  Tensor lost(dtype::u8, updates.shape());
  markWhere(lost, Mark::free, [&](int64_t at) { return !math::areIdentical(updates, at, kept, at); });
  if (lost.unspecified()) addMask(result, scatter(Tensor(dtype::u8, result.shape()), maskOf(lost)));
}

}  // namespace

Tensor scatterUnordered(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine) {
  x = math::scatter(std::move(x), indices, updates, combine);
  if (combine != Combine::replace || indices.size() < 2 || updates.size() < 2) return x;
  markLost(x, updates, math::gather(x, indices), [&](Tensor marks, const Tensor& lost) {
    return math::scatter(std::move(marks), indices, lost, Combine::max);
  });
  return x;
}

Tensor scatterNdUnordered(Tensor x, const Tensor& indices, const Tensor& updates, Combine combine,
                          math::BadIndex policy) {
  x = math::scatterNd(std::move(x), indices, updates, combine, policy);
  if (combine != Combine::replace || updates.size() < 2 || x.size() == 0) return x;
  markLost(x, updates, math::gatherNd(x, indices, policy), [&](Tensor marks, const Tensor& lost) {
    return math::scatterNd(std::move(marks), indices, lost, Combine::max, policy);
  });
  return x;
}

}  // namespace assay::tf
