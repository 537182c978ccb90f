// Ops that look at each tap of a window: the extraction of patches, and grayscale dilation with its gradients.
#include <algorithm>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/ops/tf/nn/sliding.h"

namespace assay {
namespace {

// The taps of each window in row-major order, each with all its features, make up the result's last axis.
template <int64_t Rank>
Kernel extractPatches(OpView& op) {
  return [sliding = Sliding(op, Rank, Rank == 4 ? "rates" : ""), sizes = op.attr<Ints>("ksizes")](const Tensor& x) {
    math::Window window = sliding.spatialWindow(x.shape(), sizes);
    Shape shape = math::windowedShape(x.shape(), window);
    shape.back() = checkedMultiply(shape.back(), elementCount(sizes));
    if (elementCount(shape) == 0) return Tensor(x.type(), shape);
    window.back().size = x.dim(-1);
    return math::extractWindows(x, Tensor(x.type()), window).reshaped(shape);
  };
}

// For each element of the result, the input element and the weight whose sum is the first maximum.
struct Dilation {
  Dilation(const Sliding& sliding, const Tensor& x, const Tensor& filter) {
    math::verifySameType(x, filter);
    math::requireRank(filter, 3, "the filter");
    const math::Window window = sliding.spatialWindow(x.shape(), {1, filter.dim(0), filter.dim(1), 1});
    require(filter.dim(2) == x.dim(3), "the filter ", filter, " must have as many features as ", x);
    result = Tensor(x.type(), math::windowedShape(x.shape(), window));
    inputs.resize(result.size());
    weights.resize(result.size());
    withComputeType<kInteger | kReal>(x.type(), [&]<class T>() {
      const auto lowest =
          Real<T> ? static_cast<T>(-x.type().largestFinite()) : static_cast<T>(x.type().lowestInteger());
      std::vector<T> maxima(result.size(), lowest);
      for (int64_t tap = 0; tap < filter.dim(0) * filter.dim(1) && !maxima.empty(); ++tap) {
        raiseMaxima(x, filter, window, tap, maxima);
      }
      result = fromVector(x.type(), result.shape(), maxima);
    });
  }

  // Sums are rounded or wrapped to the element type before they are compared.
  template <class T>
  void raiseMaxima(const Tensor& x, const Tensor& filter, const math::Window& window, int64_t tap,
                   std::vector<T>& maxima) {
    static const auto kAdd = math::Elementwise::binary([](Ordered auto a, Ordered auto b) { return a + b; });
    const int64_t features = x.dim(3);
    const std::vector<T> sums = toVector<T>(kAdd(x, math::readStrided(filter, {tap * features, {1}}, {features})));
    int64_t output = 0;
    math::forEachIndex(std::span(result.shape()).first(3), [&](const Ints& index) {
      const int64_t row = index[1] * window[1].stride - window[1].low + tap / filter.dim(1) * window[1].dilation;
      const int64_t column = index[2] * window[2].stride - window[2].low + tap % filter.dim(1) * window[2].dilation;
      const bool inside = row >= 0 && row < x.dim(1) && column >= 0 && column < x.dim(2);
      const int64_t pixel = (index[0] * x.dim(1) + std::max<int64_t>(row, 0)) * x.dim(2) + std::max<int64_t>(column, 0);
      for (int64_t feature = 0; feature < features; ++feature, ++output) {
        const bool raises = inside && sums[pixel * features + feature] > maxima[output];
        if (raises) maxima[output] = sums[pixel * features + feature];
        if (raises || tap == 0) {
          inputs[output] = pixel * features + feature;
          weights[output] = tap * features + feature;
        }
      }
    });
  }

  Tensor result;
  Ints inputs;
  Ints weights;
};

Kernel dilation(OpView& op) {
  return [sliding = Sliding(op, 4, "rates")](const Tensor& x, const Tensor& filter) {
    return Dilation(sliding, x, filter).result;
  };
}

template <bool OfFilter>
Kernel dilationGradient(OpView& op) {
  return [sliding = Sliding(op, 4, "rates")](const Tensor& x, const Tensor& filter, const Tensor& gradient) {
    const Dilation dilated(sliding, x, filter);
    math::requireSameShape(dilated.result, gradient);
    return addAt(OfFilter ? filter.shape() : x.shape(), OfFilter ? dilated.weights : dilated.inputs, gradient);
  };
}

}  // namespace

void addTfPatches(Registry& ops) {
  constexpr OpTraits kOrdered{.types = kInteger | kReal};
  ops.add("tf.Dilation2D", dilation, kOrdered, Fact::ordering);
  ops.add("tf.Dilation2DBackpropFilter", dilationGradient<true>, kOrdered, Fact::ordering);
  ops.add("tf.Dilation2DBackpropInput", dilationGradient<false>, kOrdered, Fact::ordering);
  ops.add("tf.ExtractImagePatches", extractPatches<4>, {.types = kNumeric | kBoolean}, moves({0}));
  ops.add("tf.ExtractVolumePatches", extractPatches<5>, kOrdered, moves({0}));
}

}  // namespace assay
