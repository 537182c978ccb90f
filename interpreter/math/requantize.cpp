#include "interpreter/math/requantize.h"

#include <algorithm>

#include "interpreter/math/byte_convolution.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/convert.h"

namespace assay::math {
namespace {

double largestMagnitude(const Tensor& values) {
  int64_t largest = 0;
  for (const int64_t value : values.elements<int32_t>()) largest = std::max(largest, std::abs(value));
  return static_cast<double>(largest);
}

Tensor centered(const Tensor& x) { return subtractZeroPoints(x, x.type().quantization(), dtype::i32); }

}  // namespace

// Floats are faster, and exact while no sum can outgrow their significand.
Tensor integerSums(const Tensor& input, const Tensor& weights, const Contraction& contract,
                   std::optional<int64_t> channelAxis) {
  const int64_t terms = weights.size() / std::max<int64_t>(channelAxis ? weights.dim(*channelAxis) : 1, 1);
  const double bound = largestMagnitude(input) * largestMagnitude(weights) * static_cast<double>(terms);
  if (bound >= 0x1p53) return contract(input, weights, dtype::i64);
  return convert(contract(input, weights, bound < 0x1p24 ? dtype::f32 : dtype::f64), dtype::i64);
}

Tensor requantize(Tensor sums, const Requantization& requantization) {
  const auto& [biases, factors, wide, type, zeroPoint, min, max] = requantization;
  const std::span<int64_t> values = sums.mutableElements<int64_t>();
  for (int64_t* row = values.data(); row != values.data() + values.size(); row += factors.size()) {
    for (size_t channel = 0; channel < factors.size(); ++channel) {
      const int64_t sum = row[channel] + biases[channel];
      const int64_t scaled = wide ? factors[channel].wide(sum) : factors[channel](static_cast<int32_t>(sum));
      row[channel] = std::clamp<int64_t>(scaled + zeroPoint, min, max);
    }
  }
  return convert(sums, type);
}

Tensor convolveQuantized(const Tensor& input, const Tensor& filter, const Convolution& convolution,
                         const Requantization& requantization) {
  const ConvolutionPlan plan(input.shape(), filter.shape(), convolution);
  if (Tensor result = convolveBytes(input, filter, plan, requantization)) return result;
  const auto contract = [&](const Tensor& x, const Tensor& weights, ElementType type) {
    return convolve(x, weights, convolution, type);
  };
  return requantize(integerSums(centered(input), centered(filter), contract, plan.filterAxes.back()), requantization);
}

}  // namespace assay::math
