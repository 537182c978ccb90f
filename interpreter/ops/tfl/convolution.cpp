// Convolutions and pooling, on tensors with the batch first and the channels last.
#include <cmath>

#include "interpreter/math/axes.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/ops/tfl/layer.h"

namespace assay::tfl {
namespace {

// The strides, dilations and padding of the spatial axes, which are named by the letters in `axes`.
class Sliding {
 public:
  Sliding(OpView& op, std::string_view axes) : same_(op.choice("padding", {"VALID", "SAME"}) == 1) {
    for (const char& letter : axes) {
      const std::string_view axis(&letter, 1);
      window_.push_back({.stride = op.attr<int64_t>(concat("stride_", axis)),
                         .dilation = op.attr(concat("dilation_", axis, "_factor"), 1)});
    }
  }

  // `sizes` starts with those of the window.
  math::Window over(const Shape& input, std::span<const int64_t> sizes) const {
    require(input.size() == window_.size() + 2, "the shape ", input, " must have rank ", window_.size() + 2);
    math::Window window = window_;
    for (size_t axis = 0; axis < window.size(); ++axis) {
      window[axis].size = sizes[axis];
      if (same_) window[axis].padSame(input[axis + 1]);
    }
    return window;
  }

 private:
  bool same_;
  math::Window window_;
};

math::Convolution geometry(const Sliding& sliding, const Shape& input, const Tensor& filter, const Ints& filterAxes) {
  math::requireRank(filter, std::ssize(filterAxes), "the filter");
  math::Convolution convolution;
  convolution.window = sliding.over(input, math::pick(filter.shape(), filterAxes));
  convolution.filterAxes = filterAxes;
  return convolution;
}

constexpr LayerRules kConvolutionRules{
    .roundsScaleProduct = false, .weightsHaveZeroPoint = false, .itemsAreRows = false, .asymmetric = true};

// `filterAxes` are the spatial ones, then those of the input's and the result's channels.
Kernel forward(OpView& op, std::string_view axes, const Ints& filterAxes, LayerRules rules) {
  rules.channelAxis = filterAxes.back();
  return [layer = Layer(op, fusedClamp(op), rules), sliding = Sliding(op, axes), filterAxes](
             const Tensor& x, const Tensor& filter, const Tensor* bias) {
    math::Convolution convolution = geometry(sliding, x.shape(), filter, filterAxes);
    const int64_t groupDepth = filter.dim(filterAxes[filterAxes.size() - 2]);
    require(groupDepth > 0 && x.dim(-1) % groupDepth == 0, filter, " does not fit the channels of ", x);
    convolution.featureGroups = x.dim(-1) / groupDepth;
    return layer.convolve(x, filter, bias, convolution);
  };
}

Kernel conv2d(OpView& op) {
  // A hybrid convolution has two kernels, and the type of its weights picks one.
  const ElementType weights = op.operandType(1).element;
  LayerRules rules = kConvolutionRules;
  rules.asymmetric = rules.scalesInTurn = weights.is(kQuantized) && weights.quantization().scales.size() > 1;
  return forward(op, "hw", {1, 2, 3, 0}, rules);
}

Kernel conv3d(OpView& op) {
  if (isQuantized(op)) refuseTypes(op);
  return forward(op, "dhw", {0, 1, 2, 3, 4}, kConvolutionRules);
}

Kernel depthwiseConv2d(OpView& op) {
  op.ignore({"depth_multiplier"});  // the shapes decide
  return forward(op, "hw", {1, 2, 0, 3}, kConvolutionRules);
}

// The gradient of the convolution that has these filter axes.
Kernel transposed(OpView& op, std::string_view axes, const Ints& filterAxes) {
  LayerRules rules = kConvolutionRules;
  rules.input = 2;
  rules.channelAxis = filterAxes[filterAxes.size() - 2];
  rules.scalesInTurn = true;
  return [layer = Layer(op, fusedClamp(op), rules), sliding = Sliding(op, axes), filterAxes](
             const Ints& shape, const Tensor& filter, const Tensor& x, const Tensor* bias) {
    math::Convolution convolution = geometry(sliding, shape, filter, filterAxes);
    math::requireRank(x, filter.rank(), "the input");
    // The result's size need not be one that convolves to the input's: what does not fit is dropped or stays zero.
    for (int64_t axis = 1; math::WindowAxis& window : convolution.window) {
      require(shape[axis] >= 0, "the result's shape is ", shape);
      const int64_t reach = checkedAdd(checkedMultiply(x.dim(axis) - 1, window.stride), window.span());
      window.high = reach - window.low - shape[axis++];
    }
    return layer(x, filter, bias, [&](const Tensor& input, const Tensor& weights, ElementType type) {
      return math::convolveToInput(shape, weights, input, convolution, type);
    });
  };
}

Kernel transposeConv(OpView& op) { return transposed(op, "hw", {1, 2, 0, 3}); }

Kernel conv3dTranspose(OpView& op) {
  if (isQuantized(op)) refuseTypes(op);
  return transposed(op, "dhw", {0, 1, 2, 3, 4});
}

using Pool = Tensor (*)(const Tensor& x, const math::Window& window);

// A quantized pool works on the stored values, and only its clamp depends on the result's scale.
Kernel pooling(OpView& op, Pool pool) {
  const Clamp clamp = fusedClamp(op);
  const Ints sizes{op.attr<int64_t>("filter_height"), op.attr<int64_t>("filter_width")};
  std::optional<Affine> result;
  if (isQuantized(op)) {
    expectStorage(op, 1, {dtype::i8, dtype::u8, dtype::i16});
    result.emplace(resultAffine(op, clamp)).zeroPoint = 0;
  } else if (!op.operandType(0).element.is(kReal)) {
    refuseTypes(op);
  }
  return [=, sliding = Sliding(op, "hw")](const Tensor& x) {
    const math::Window spatial = sliding.over(x.shape(), sizes);
    const math::Window window{{}, spatial[0], spatial[1], {}};
    return result ? result->stored(pool(convert(x, dtype::i64), window)) : clamp(pool(x, window));
  };
}

// Integers round ties away from zero.
Tensor average(const Tensor& x, const math::Window& window) {
  if (x.type().is(kReal)) return math::pool(x, window, math::Pooling::average);
  static const auto kOne = math::Elementwise::unary([]<Integer T>(T /*x*/) { return T{1}; });
  static const auto kRounded = math::Elementwise::binary([]<std::same_as<int64_t> T>(T sum, T count) {
    return (sum + (sum > 0 ? count : -count) / 2) / std::max<T>(count, 1);
  });
  const Tensor pixels = kOne(Tensor(x.type(), {1, x.dim(1), x.dim(2), 1}));
  return kRounded(math::pool(x, window, math::Pooling::sum), math::pool(pixels, window, math::Pooling::sum));
}

// NaN and -inf count as the lowest finite float.
Tensor greatest(const Tensor& x, const math::Window& window) {
  if (!x.type().is(kReal)) return math::pool(x, window, math::Pooling::max);
  const auto floored = math::Elementwise::unary([lowest = -x.type().largestFinite()]<Real T>(T value) {
    return value > lowest ? value : static_cast<T>(lowest);
  });
  return math::pool(floored(x), window, math::Pooling::max);
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflConvolution(Registry& ops) {
  const Registry::Shared all(ops, tfl::fusesClamp());
  using namespace tfl;
  ops.add(
      "tfl.average_pool_2d", [](OpView& op) { return pooling(op, average); },
      accumulates({0}) | Fact::orderFree | Accuracy::element);
  ops.add("tfl.conv_2d", conv2d, contracts(0, 1, {2}));
  ops.add("tfl.conv_3d", conv3d, contracts(0, 1, {2}));
  ops.add("tfl.conv_3d_transpose", conv3dTranspose, contracts(2, 1, {3}));
  ops.add("tfl.depthwise_conv_2d", depthwiseConv2d, contracts(0, 1, {2}));
  ops.add("tfl.max_pool_2d", [](OpView& op) { return pooling(op, greatest); }, accumulates({0}) | Fact::ordering);
  ops.add("tfl.transpose_conv", transposeConv, contracts(2, 1, {3}));
}

}  // namespace assay
