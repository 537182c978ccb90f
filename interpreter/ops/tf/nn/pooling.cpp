// Max and average pooling in two and three dimensions, and their gradients.
#include <algorithm>
#include <cmath>
#include <utility>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/copy.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/ops/tf/nn/sliding.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

using Positions = std::span<const int64_t>;

struct Pool {
  Pool(OpView& op, int64_t rank) : sliding(op, rank), sizes(op.attr("ksize", Ints{})) {}

  // The V2 ops take these as operands.
  Pool with(const Ints& givenSizes, const Ints& strides) const {
    Pool pool = *this;
    pool.sizes = givenSizes;
    pool.sliding.strides = strides;
    return pool;
  }

  math::Window window(const Shape& input) const {
    const math::Window all = sliding.spatialWindow(input, sizes);
    for (const math::WindowAxis& axis : all) {
      require(axis.low < axis.size && axis.high < axis.size, "the padding must be less than the window sizes ", sizes);
    }
    return all;
  }

  // For a gradient, which has one element for each window.
  math::Window window(const Shape& input, const Tensor& pooled) const {
    const math::Window all = window(input);
    const Shape shape = math::windowedShape(input, all);
    require(pooled.shape() == shape, "pooling gives the shape ", shape, ", not that of ", pooled);
    return all;
  }

  Sliding sliding;
  Ints sizes;
};

// A tensor of `shape` in the type of `gradient`, filled by add(window, its inputs, the gradient's value there, sums).
template <class Add>
Tensor spreadGradient(const Shape& shape, const math::Window& window, const Tensor& gradient, Add add) {
  return withComputeType<kInteger | kReal>(gradient.type(), [&]<class T>() {
    const std::vector<T> values = toVector<T>(gradient);
    Tensor sums(elementTypeOf<T>(), shape);
    const std::span<T> out = sums.mutableElements<T>();
    math::forEachWindow(shape, window,
                        [&](int64_t output, Positions inputs) { add(output, inputs, values[output], out); });
    return convert(sums, gradient.type());
  });
}

// The position of each window's first maximum.
Ints firstMaxima(const Tensor& x, const math::Window& window) {
  Ints positions;
  withComputeType<kInteger | kReal>(x.type(), [&]<class T>() {
    const std::vector<T> values = toVector<T>(x);
    math::forEachWindow(x.shape(), window, [&](int64_t /*output*/, Positions inputs) {
      require(!inputs.empty(), "a window covers no element of ", x);
      positions.push_back(*std::ranges::max_element(inputs, {}, [&](int64_t at) { return values[at]; }));
    });
  });
  return positions;
}

// Whether the engine keeps a NaN depends on where it falls in a vector register.
Tensor largest(const Tensor& x, const math::Window& window) {
  Tensor maxima = math::pool(x, window, math::Pooling::max);
  const std::vector<double> values = toVector<double>(maxima);
  markWhere(maxima, Mark::free, [&](int64_t at) { return std::isnan(values[at]); });
  return maxima;
}

// Over a plane the engine starts from the lowest finite number and always passes over NaN.
Tensor largestInPlane(const Tensor& x, const math::Window& window) {
  if (!x.type().is(kReal)) return math::pool(x, window, math::Pooling::max);
  const double lowest = -x.type().largestFinite();
  const auto raise =
      math::Elementwise::unary([lowest]<Real T>(T value) { return std::max(static_cast<T>(lowest), value); });
  return math::pool(raise(x), window, math::Pooling::max, fromScalar(x.type(), lowest));
}

Tensor poolMaxima(const Pool& pool, const Tensor& x) {
  math::Window window = pool.sliding.window(x.shape(), pool.sizes);
  const int64_t axis = pool.sliding.featureAxis();
  const math::WindowAxis features = std::exchange(window[axis], {});
  if (x.rank() == 5) return largest(x, pool.window(x.shape()));
  if (features.size == 1) return largestInPlane(x, pool.window(x.shape()));
  require(features.stride == features.size && x.dim(axis) % features.size == 0 && window == math::Window(4),
          "pooling over features must cut them into equal parts, and cannot also pool over space");
  window[axis] = features;
  return largest(x, window);
}

template <int64_t Rank>
Kernel maxPool(OpView& op) {
  return [pool = Pool(op, Rank)](const Tensor& x) { return poolMaxima(pool, x); };
}

Kernel maxPoolV2(OpView& op) {
  return [pool = Pool(op, 4)](const Tensor& x, const Ints& sizes, const Ints& strides) {
    return poolMaxima(pool.with(sizes, strides), x);
  };
}

Tensor routeToMaxima(const Pool& pool, const Tensor& x, const Tensor& pooled, const Tensor& gradient) {
  math::requireSameShape(pooled, gradient);
  return addAt(x.shape(), firstMaxima(x, pool.window(x.shape(), gradient)), gradient);
}

// For each window, the gradient at its first element that equals the pooled one.
Tensor takeAtMaxima(const Pool& pool, const Tensor& x, const Tensor& pooled, const Tensor& gradient) {
  math::requireSameShape(x, gradient);
  const math::Window window = pool.window(x.shape(), pooled);
  Tensor result(gradient.type(), pooled.shape());
  withComputeType<kInteger | kReal>(x.type(), [&]<class T>() {
    const std::vector<T> values = toVector<T>(x);
    const std::vector<T> maxima = toVector<T>(pooled);
    math::forEachWindow(x.shape(), window, [&](int64_t output, Positions inputs) {
      const auto found = std::ranges::find(inputs, maxima[output], [&](int64_t at) { return values[at]; });
      if (found != inputs.end()) math::copyRun(gradient, *found, result, output, 1);
    });
  });
  return result;
}

// In three dimensions the whole gradient goes to every element that is close to the pooled one.
Tensor routeToTies(const Pool& pool, const Tensor& x, const Tensor& pooled, const Tensor& gradient) {
  math::requireSameShape(pooled, gradient);
  const std::vector<double> values = toVector<double>(x);
  const std::vector<double> maxima = toVector<double>(pooled);
  return spreadGradient(x.shape(), pool.window(x.shape(), gradient), gradient,
                        [&](int64_t output, Positions inputs, auto value, auto sums) {
                          for (const int64_t at : inputs)
                            sums[at] += value * (std::abs(values[at] - maxima[output]) < 1e-5);
                        });
}

using MaxPoolGradient = Tensor (*)(const Pool&, const Tensor& x, const Tensor& pooled, const Tensor& gradient);

Binder maxPoolGradient(MaxPoolGradient route, int64_t rank) {
  return [=](OpView& op) -> Kernel {
    return [route, pool = Pool(op, rank)](const Tensor& x, const Tensor& pooled, const Tensor& gradient) {
      return route(pool, x, pooled, gradient);
    };
  };
}

Binder maxPoolGradientV2(MaxPoolGradient route) {
  return [=](OpView& op) -> Kernel {
    return [route, pool = Pool(op, 4)](const Tensor& x, const Tensor& pooled, const Tensor& gradient, const Ints& sizes,
                                       const Ints& strides) {
      return route(pool.with(sizes, strides), x, pooled, gradient);
    };
  };
}

Kernel maxPoolWithArgmax(OpView& op) {
  return [pool = Pool(op, 4), countsBatch = op.attr("include_batch_in_index", false),
          indexType = op.resultType(1).element](const Tensor& x) -> Tensors {
    const math::Window window = pool.window(x.shape());
    const Shape shape = math::windowedShape(x.shape(), window);
    Ints positions = firstMaxima(x, window);
    const Tensor maxima = math::takeRuns(x, positions, 1, shape);
    for (int64_t& position : positions) position %= countsBatch ? x.size() : x.size() / x.dim(0);
    return {maxima, fromVector(indexType, shape, positions)};
  };
}

Kernel maxPoolGradientWithArgmax(OpView& op) {
  return [pool = Pool(op, 4), countsBatch = op.attr("include_batch_in_index", false)](
             const Tensor& x, const Tensor& gradient, const Tensor& argmax) {
    pool.window(x.shape(), gradient);
    math::requireSameShape(gradient, argmax);
    Ints positions = integers(argmax);
    for (int64_t i = 0; i < argmax.size(); ++i) {
      const int64_t imageSize = x.size() / x.dim(0);
      const int64_t image = i / (argmax.size() / x.dim(0)) * imageSize;
      const int64_t within = countsBatch ? positions[i] - image : positions[i];
      require(within >= 0 && within < imageSize, "the index ", positions[i], " is outside its image of ", x);
      positions[i] = image + within;
    }
    return addAt(x.shape(), positions, gradient);
  };
}

template <int64_t Rank>
Kernel averagePool(OpView& op) {
  return [pool = Pool(op, Rank)](const Tensor& x) {
    return math::pool(x, pool.window(x.shape()), math::Pooling::average);
  };
}

template <int64_t Rank>
Kernel averagePoolGradient(OpView& op) {
  return [pool = Pool(op, Rank)](const Ints& shape, const Tensor& gradient) {
    return spreadGradient(shape, pool.window(shape, gradient), gradient,
                          []<class T>(int64_t /*output*/, Positions inputs, T value, std::span<T> sums) {
                            for (const int64_t at : inputs) sums[at] += value / static_cast<T>(inputs.size());
                          });
  };
}

}  // namespace

void addTfPooling(Registry& ops) {
  constexpr OpTraits kOrdered{.types = kInteger | kReal};
  ops.add("tf.AvgPool", averagePool<4>, {.types = kReal}, accumulates({0}) | Fact::orderFree | Accuracy::element);
  ops.add("tf.AvgPool3D", averagePool<5>, {.types = kReal}, accumulates({0}) | Fact::orderFree | Accuracy::element);
  ops.add("tf.AvgPool3DGrad", averagePoolGradient<5>, {.types = kReal, .typedOperand = 1},
          accumulates({1}) | Fact::orderFree | Accuracy::element);
  ops.add("tf.AvgPoolGrad", averagePoolGradient<4>, {.types = kReal, .typedOperand = 1},
          accumulates({1}) | Fact::orderFree | Accuracy::element);
  ops.add("tf.MaxPool", maxPool<4>, {.types = kInteger | kReal | kQint}, accumulates({0}) | Fact::ordering);
  ops.add("tf.MaxPool3D", maxPool<5>, {.types = kReal}, accumulates({0}) | Fact::ordering);
  ops.add("tf.MaxPool3DGrad", maxPoolGradient(routeToTies, 5), {.types = kReal}, Fact::ordering);
  ops.add("tf.MaxPool3DGradGrad", maxPoolGradient(takeAtMaxima, 5), kOrdered, Fact::ordering);
  ops.add("tf.MaxPoolGrad", maxPoolGradient(routeToMaxima, 4), kOrdered, Fact::ordering);
  ops.add("tf.MaxPoolGradGrad", maxPoolGradient(takeAtMaxima, 4), kOrdered, Fact::ordering);
  ops.add("tf.MaxPoolGradGradV2", maxPoolGradientV2(takeAtMaxima), kOrdered, Fact::ordering);
  ops.add("tf.MaxPoolGradV2", maxPoolGradientV2(routeToMaxima), kOrdered, Fact::ordering);
  ops.add("tf.MaxPoolGradWithArgmax", maxPoolGradientWithArgmax, kOrdered, accumulates({1}) | indexedBy({2}));
  ops.add("tf.MaxPoolV2", maxPoolV2, {.types = kInteger | kReal | kQint}, accumulates({0}) | Fact::ordering);
  ops.add("tf.MaxPoolWithArgmax", maxPoolWithArgmax, kOrdered, Fact::ordering);
}

}  // namespace assay
