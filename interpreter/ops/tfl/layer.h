// What dense layers, matrix products and convolutions share: weighted sums, a bias and a clamp, in each of three kinds
// of arithmetic. A hybrid layer has float operands and quantized weights, and quantizes its input as it runs.
#pragma once

#include "interpreter/math/requantize.h"
#include "interpreter/ops/tfl/quantized.h"

namespace assay::tfl {

using math::Contraction;

// input times the transpose of weights.
Tensor rowProducts(const Tensor& input, const Tensor& weights, ElementType type);

// The ways in which TFLite's kernels differ.
struct LayerRules {
  size_t input = 0;                    // which operand it is; the weights are operand 1
  std::optional<int64_t> channelAxis;  // of the weights, if each channel may have a scale

  // With one scale for the weights, its product with the input's is rounded to a float.
  bool roundsScaleProduct = true;
  bool weightsHaveZeroPoint = true;

  // A hybrid layer quantizes each item apart: each row, or else each index of the first axis.
  bool itemsAreRows = true;
  bool asymmetric = false;
  // Its sums are multiplied by the weights' scale and then the item's, and not by their product.
  bool scalesInTurn = false;
};

// Whether weights of this type make a float layer a hybrid one.
bool isHybridWeight(ElementType type);

// The sums of a float or a hybrid layer.
Tensor realSums(const Tensor& input, const Tensor& weights, const Contraction& contract, const LayerRules& rules);

class Layer {
 public:
  // Refuses the op unless its declared types make one of the three kinds.
  Layer(OpView& op, Clamp clamp, LayerRules rules);

  Tensor operator()(const Tensor& input, const Tensor& weights, const Tensor* bias, const Contraction& contract) const;
  Tensor convolve(const Tensor& input, const Tensor& weights, const Tensor* bias,
                  const math::Convolution& convolution) const;

 private:
  math::Requantization requantization(const Tensor* bias, int64_t channels) const;

  Clamp clamp_;
  LayerRules rules_;
  std::optional<Affine> result_;  // of a quantized layer
  std::vector<Multiplier> toResult_;
  bool wide_ = false;
};

}  // namespace assay::tfl
