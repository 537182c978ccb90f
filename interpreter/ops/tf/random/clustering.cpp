// The steps of k-means: choosing the first centers at random, and finding each point's nearest ones.
#include <algorithm>
#include <numeric>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/random/random_floats.h"

namespace assay {
namespace {

using Distances = std::vector<float>;

// Half the squared distance from row `row` of `x` to each row of `others`, from their lengths as in the engine.
Distances halfDistances(const Tensor& x, int64_t row, const Tensor& others) {
  const int64_t width = x.dim(1);
  const float* const point = x.elements<float>().data() + row * width;
  const auto dot = [&](const float* a, const float* b) { return std::inner_product(a, a + width, b, 0.0F); };
  Distances distances;
  for (int64_t i = 0; i < others.dim(0); ++i) {
    const float* const other = others.elements<float>().data() + i * width;
    distances.push_back(dot(other, other) / 2 - dot(other, point) + dot(point, point) / 2);
  }
  return distances;
}

void requirePoints(const Tensor& points) {
  math::requireRank(points, 2, "the points");
  require(points.dim(0) > 0, "there must be a point, got ", points);
}

// The first point is uniform, and each other one is likely in proportion to its distance from those chosen.
int64_t drawPoint(Context& context, math::PhiloxStream& stream, const Distances& nearest, const Ints& chosen) {
  Distances sums(nearest.size());
  std::partial_sum(nearest.begin(), nearest.end(), sums.begin());
  while (true) {
    context.step();
    int64_t index = 0;
    if (!chosen.empty() && sums.back() > 0) {
      index = std::ranges::upper_bound(sums, tf::nextFraction<float>(stream) * sums.back()) - sums.begin();
    } else {
      const uint32_t low = stream.nextWord();
      index = static_cast<int64_t>(math::joinWords(low, stream.nextWord()) % sums.size());
    }
    index = std::min(index, std::ssize(sums) - 1);
    if (std::ranges::count(chosen, index) == 0) return index;
  }
}

// Arthur and Vassilvitskii's k-means++. Of several tries the one that leaves the least distance is kept.
Tensor kmeansPlusPlus(Context& context, const Tensor& points, int64_t count, int64_t seed, int64_t retries) {
  requirePoints(points);
  require(count > 0 && count <= points.dim(0), "cannot choose ", count, " of the points ", points);
  if (retries < 0) retries = 2 + static_cast<int64_t>(std::log(count));
  math::PhiloxStream stream(seed, 0, 0);
  Distances nearest(points.dim(0), INFINITY);
  Ints chosen;
  while (std::ssize(chosen) < count) {
    Distances best;
    int64_t bestIndex = 0;
    float least = 0;
    for (int64_t attempt = 0; attempt <= retries; ++attempt) {
      const int64_t index = drawPoint(context, stream, nearest, chosen);
      Distances distances = halfDistances(points, index, points);
      std::ranges::transform(distances, nearest, distances.begin(), std::ranges::min);
      const float total = std::accumulate(distances.begin(), distances.end(), 0.0F);
      if (attempt == 0 || total < least) std::tie(best, bestIndex, least) = std::tuple(distances, index, total);
    }
    nearest = best;
    chosen.push_back(bestIndex);
  }
  return math::takeAlong(points, 0, chosen);
}

// The last state of a Markov chain over the candidates, after Bachem et al.'s k-MC^2.
Tensor markovChain(const Tensor& candidates, int64_t seed) {
  require(candidates.rank() == 1 && candidates.size() > 0, "the distances must be a vector with elements, got ",
          candidates);
  const std::span<const float> distances = candidates.elements<float>();
  math::PhiloxStream stream(seed, 0, 0);
  int64_t state = 0;
  for (int64_t i = 1; i < candidates.size(); ++i) {
    if (distances[i] > tf::nextFraction<float>(stream) * distances[state]) state = i;
  }
  return Tensor::scalar(state);
}

Tensors nearestNeighbors(const Tensor& points, const Tensor& centers, int64_t wanted) {
  requirePoints(points);
  require(centers.rank() == 2 && centers.dim(1) == points.dim(1), "the centers ", centers, " do not fit ", points);
  const Shape shape{points.dim(0), std::min(wanted, centers.dim(0))};
  Tensors results{Tensor(dtype::i64, shape), Tensor(dtype::f32, shape)};
  for (int64_t row = 0; row < shape[0]; ++row) {
    const Distances distances = halfDistances(points, row, centers);
    Ints order = math::sequence(centers.dim(0));
    std::ranges::stable_sort(order, {}, [&](int64_t i) { return std::isnan(distances[i]) ? INFINITY : distances[i]; });
    for (int64_t i = 0; i < shape[1]; ++i) {
      results[0].mutableElements<int64_t>()[row * shape[1] + i] = order[i];
      results[1].mutableElements<float>()[row * shape[1] + i] = 2 * distances[order[i]];
    }
  }
  return results;
}

}  // namespace

void addTfClustering(Registry& ops) {
  const Registry::Shared all(ops, Fact::ordering);
  constexpr OpTraits kPoints{.types = kReal};
  ops.add("tf.KMC2ChainInitialization", markovChain, kPoints, Fact::random | needsNonNegative({0}));
  ops.add("tf.KmeansPlusPlusInitialization", kmeansPlusPlus, kPoints, Fact::random);
  ops.add("tf.NearestNeighbors", nearestNeighbors, kPoints, Fact::orderFree | Accuracy::tensor);
}

}  // namespace assay
