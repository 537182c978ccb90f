// Convolutions in two and three dimensions, depthwise and fused ones, and their gradients.
#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/convolve.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/movement.h"
#include "interpreter/ops/tf/nn/fusion.h"
#include "interpreter/ops/tf/nn/sliding.h"

namespace assay {
namespace {

enum class Kind : uint8_t { planar, depthwise, volume };

class Convolver {
 public:
  Convolver(OpView& op, Kind kind) : sliding_(op, kind == Kind::volume ? 5 : 4, "dilations"), kind_(kind) {
    op.ignore({"use_cudnn_on_gpu"});
    if (sliding_.dilations.empty()) sliding_.dilations.assign(sliding_.rank, 1);
  }

  Channels features() const { return Channels(sliding_.featureAxis()); }

  Tensor convolve(const Tensor& input, const Tensor& filter, ElementType result) const {
    math::verifySameType(input, filter);
    const math::Convolution convolution = describe(input.shape(), filter.shape());
    require(filter.size() > 0 || filter.dim(-1) * filter.dim(-2) == 0, "the filter ", filter, " has no taps");
    require(filter.size() > 0 || kind_ != Kind::volume, "the filter ", filter, " has no elements");
    return math::convolve(input, filter.reshaped(grouped(filter.shape())), convolution, result);
  }

  Tensor inputGradient(Shape input, const Tensor& filter, const Tensor& gradient) const {
    math::verifySameType(filter, gradient);
    if (kind_ == Kind::planar && input.size() == 2) {
      input.insert(input.begin(), gradient.dim(0));
      input.insert(input.begin() + sliding_.featureAxis(), filter.dim(2));
    }
    const math::Convolution convolution = describe(input, filter.shape());
    return math::convolveToInput(input, filter.reshaped(grouped(filter.shape())), gradient, convolution, filter.type());
  }

  Tensor filterGradient(const Tensor& input, const Shape& filter, const Tensor& gradient) const {
    math::verifySameType(input, gradient);
    const math::Convolution convolution = describe(input.shape(), filter);
    return math::convolveToFilter(input, grouped(filter), gradient, convolution, input.type()).reshaped(filter);
  }

 private:
  // A depthwise filter [height, width, features, multiplier] is one with a group for each feature.
  Shape grouped(const Shape& filter) const {
    return kind_ == Kind::depthwise ? Shape{filter[0], filter[1], filter[2] > 0 ? 1 : 0, filter[2] * filter[3]}
                                    : filter;
  }

  math::Convolution describe(const Shape& input, const Shape& filter) const {
    const int64_t rank = sliding_.rank;
    require(std::ssize(filter) == rank, "the filter must have rank ", rank, ", got the shape ", filter);
    elementCount(filter);
    const Ints axes = sliding_.axes();
    Ints sizes(rank, 1);
    for (int64_t i = 1; i < rank - 1; ++i) sizes[axes[i]] = filter[i - 1];
    const math::Window window = sliding_.spatialWindow(input, sizes);

    math::Convolution convolution{.inputAxes = axes, .outputAxes = axes};
    for (int64_t i = 1; i < rank - 1; ++i) convolution.window.push_back(window[axes[i]]);
    const int64_t features = input[axes.back()];
    const int64_t taken = filter[rank - 2];
    require(kind_ == Kind::depthwise ? features == taken : taken > 0 && features > 0 && features % taken == 0,
            "a filter for ", counted(taken, "feature"), " does not fit an input with ", features);
    convolution.featureGroups = kind_ == Kind::depthwise ? std::max<int64_t>(features, 1) : features / taken;
    return convolution;
  }

  Sliding sliding_;
  Kind kind_;
};

template <Kind Form>
Kernel convolution(OpView& op) {
  return [convolver = Convolver(op, Form)](const Tensor& input, const Tensor& filter) {
    return convolver.convolve(input, filter, input.type());
  };
}

// In two dimensions or in three, under any number of batch axes.
Kernel generalConvolution(OpView& op) {
  const auto rank = std::ssize(op.attr<Ints>("strides"));
  const int64_t batchRank = op.attr("batch_dims", 1);
  require(op.attr("groups", 1) == 1, "the engine takes only one group");
  require(rank == 4 || rank == 5, "there must be 4 or 5 strides, got ", rank);
  require(batchRank >= 0, "batch_dims must not be negative, got ", batchRank);
  return [=, convolver = Convolver(op, rank == 5 ? Kind::volume : Kind::planar)](const Tensor& input,
                                                                                 const Tensor& filter) {
    math::requireRank(input, batchRank + rank - 1, "the input");
    Shape batch(input.shape().begin(), input.shape().begin() + batchRank);
    Shape flat(input.shape().begin() + batchRank, input.shape().end());
    flat.insert(flat.begin(), elementCount(batch));
    const Tensor result = convolver.convolve(input.reshaped(flat), filter, input.type());
    batch.insert(batch.end(), result.shape().begin() + 1, result.shape().end());
    return result.reshaped(batch);
  };
}

template <Kind Form>
Kernel inputGradient(OpView& op) {
  return [convolver = Convolver(op, Form)](const Ints& input, const Tensor& filter, const Tensor& gradient) {
    return convolver.inputGradient(input, filter, gradient);
  };
}

template <Kind Form>
Kernel filterGradient(OpView& op) {
  return [convolver = Convolver(op, Form)](const Tensor& input, const Ints& filter, const Tensor& gradient) {
    return convolver.filterGradient(input, filter, gradient);
  };
}

// The axes of the filter in the order HWIO.
Ints filterAxes(OpView& op) {
  if (op.attr("filter_format", "") == "OIHW_VECT_I") unsupported("the filter_format OIHW_VECT_I is not supported");
  const ElementType type = op.operandType(0).element;
  if (!type.is(kReal)) unsupported("a fused convolution of ", type, " is not supported");
  return op.choice("filter_format", {"HWIO", "OIHW"}, "HWIO") == 0 ? Ints{0, 1, 2, 3} : Ints{2, 3, 1, 0};
}

Kernel fusedConvolution(OpView& op) {
  op.ignore({"operandSegmentSizes", "operand_segment_sizes"});
  if (op.attr("num_host_args", 0) != 0) unsupported("host arguments are not supported");
  return [convolver = Convolver(op, Kind::planar), fusion = Fusion(op), axes = filterAxes(op)](
             const Tensor& input, const Tensor& filter, const Tensors& arguments) {
    const Tensor sums = convolver.convolve(input, math::transpose(filter, axes), computeType(input.type()));
    return fusion.apply(sums, arguments, convolver.features(), input.type());
  };
}

// activation(inputScale * convolution + sideScale * side + bias). A side input is not read if its scale is zero.
Kernel convolutionBiasActivation(OpView& op) {
  const bool rectifies = op.choice("activation_mode", {"None", "Relu"}, "Relu") == 1;
  return [convolver = Convolver(op, Kind::planar), axes = filterAxes(op), rectifies](
             const Tensor& input, const Tensor& filter, const Tensor& bias, const Tensor& side,
             const Tensor& inputScale, double sideScale) {
    static const auto kMultiply = math::Elementwise::binary([](Real auto x, Real auto y) { return x * y; });
    const ElementType type = computeType(input.type());
    const Channels features = convolver.features();
    Tensor sums = convolver.convolve(input, math::transpose(filter, axes), type);
    sums = kMultiply(
        sums, (inputScale.rank() == 0 ? Channels() : features).spread(convert(inputScale, type), sums, "the scale"));
    if (sideScale != 0) {
      math::requireSameShape(sums, side);
      sums = math::Elementwise::binary([&](Real auto x, Real auto y) { return x + sideScale * y; })(
          sums, convert(side, type));
    }
    sums = addBias(sums, convert(bias, type), features);
    return convert(rectifies ? activate(sums, "Relu") : sums, input.type());
  };
}

}  // namespace

void addTfConvolution(Registry& ops) {
  const Registry::Shared all(ops, Accuracy::narrowSum);
  constexpr OpTraits kByInput{.types = kReal | kSigned};
  constexpr OpTraits kByFilter{.types = kReal | kSigned, .typedOperand = 1};
  ops.add("tf.Conv", generalConvolution, kByInput, contracts(0, 1));
  ops.add("tf.Conv2D", convolution<Kind::planar>, kByInput, contracts(0, 1));
  ops.add("tf.Conv2DBackpropFilter", filterGradient<Kind::planar>, kByInput, contracts(0, 2));
  ops.add("tf.Conv2DBackpropInput", inputGradient<Kind::planar>, kByFilter, contracts(2, 1));
  ops.add("tf.Conv3D", convolution<Kind::volume>, kByInput, contracts(0, 1));
  ops.add("tf.Conv3DBackpropFilterV2", filterGradient<Kind::volume>, kByInput, contracts(0, 2));
  ops.add("tf.Conv3DBackpropInputV2", inputGradient<Kind::volume>, kByFilter, contracts(2, 1));
  ops.add("tf.DepthwiseConv2dNative", convolution<Kind::depthwise>, kByInput, contracts(0, 1));
  ops.add("tf.DepthwiseConv2dNativeBackpropFilter", filterGradient<Kind::depthwise>, kByInput, contracts(0, 2));
  ops.add("tf.DepthwiseConv2dNativeBackpropInput", inputGradient<Kind::depthwise>, kByFilter, contracts(2, 1));
  ops.add("tf.FusedConv2DBiasActivation", convolutionBiasActivation, {.types = kReal | kQint},
          contracts(0, 1) | Flow::whole | Accuracy::one);
  ops.add("tf._FusedConv2D", fusedConvolution, {.types = kReal | kSigned | kQint},
          contracts(0, 1) | Flow::whole | Accuracy::one);
}

}  // namespace assay
