// What a fused matrix product or convolution does to its result, and the parts of that which are ops of their own.
#pragma once

#include "interpreter/exec/kernel.h"
#include "interpreter/exec/op_view.h"
#include "interpreter/ops/tf/quantization/channels.h"

namespace assay {

// The feature axis by the attribute data_format: the second for NCHW and NCDHW, else the last.
Channels featureChannels(OpView& op);

Tensor addBias(Tensor x, const Tensor& bias, Channels features);
Kernel biasAdd(OpView& op);

struct BatchNorm {
  // (x - mean) * scale / sqrt(variance + epsilon) + offset, in the compute type of `x`.
  Tensor normalize(const Tensor& x, Channels features) const;

  Tensor scale;
  Tensor offset;
  Tensor mean;
  Tensor variance;
  double epsilon;
};

// By the name of its op, such as "Relu6". Only LeakyRelu reads `alpha`.
Tensor activate(const Tensor& x, std::string_view activation, double alpha = 0);

// The steps that the attribute fused_ops lists.
class Fusion {
 public:
  explicit Fusion(OpView& op);

  // Takes the sums in their compute type, and rounds to `result` once.
  Tensor apply(Tensor sums, std::span<const Tensor> arguments, Channels features, ElementType result) const;

 private:
  std::vector<std::string> steps_;
  double epsilon_;
  double alpha_;
};

}  // namespace assay
