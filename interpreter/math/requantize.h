// The arithmetic of quantized layers: exact sums of centered operands, scaled in fixed point to a quantized result.
#pragma once

#include <optional>

#include "interpreter/math/convolve.h"
#include "interpreter/math/fixed_point.h"

namespace assay::math {

// Forms the sums in `type`, with the channels on the last axis.
using Contraction = std::function<Tensor(const Tensor& input, const Tensor& weights, ElementType type)>;

// The exact sums of i32 operands, as i64. No sum takes weights from two indices of `channelAxis`.
Tensor integerSums(const Tensor& input, const Tensor& weights, const Contraction& contract,
                   std::optional<int64_t> channelAxis);

// stored = clamp(factor(sum + bias) + zeroPoint, min, max), with a bias and a factor for each channel.
struct Requantization {
  Ints biases;
  std::vector<Multiplier> factors;
  bool wide = false;  // Otherwise a biased sum wraps to 32 bits.
  ElementType type;
  int32_t zeroPoint = 0;
  int32_t min = 0;
  int32_t max = 0;
};

// Of i64 sums with the channels on the last axis.
Tensor requantize(Tensor sums, const Requantization& requantization);

// Of quantized operands, less their zero points. The result must have its features on the last axis.
Tensor convolveQuantized(const Tensor& input, const Tensor& filter, const Convolution& convolution,
                         const Requantization& requantization);

}  // namespace assay::math
