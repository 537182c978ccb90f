// Convolutions and products of bytes whose real ranges come as operands.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/math/axes.h"
#include "interpreter/math/contract.h"
#include "interpreter/math/convolve.h"
#include "interpreter/ops/tf/nn/sliding.h"

namespace assay {
namespace {

// The steps from the byte that stands for zero, which may lie outside the range.
Tensor fromZero(const Tensor& x, double low, double high) {
  verify(x.type() == dtype::quint8, "takes elements of type ", dtype::quint8, ", got ", x);
  const double zero = low == high ? 0 : -std::round(low * (256 / ((high - low) * (256.0 / 255))));
  std::vector<double> steps = toVector<double>(x);
  for (double& step : steps) step -= zero;
  return fromVector(dtype::i32, x.shape(), steps);
}

// One step of the result is the product of the operands' steps.
template <class Contract>
Kernel withRanges(OpView& op, const Contract& contract) {
  verify(op.resultType().element == dtype::qint32, "gives elements of type ", dtype::qint32);
  return [contract](const Tensor& a, const Tensor& b, double aLow, double aHigh, double bLow, double bHigh) -> Tensors {
    const float step = static_cast<float>(aHigh - aLow) / 255 * (static_cast<float>(bHigh - bLow) / 255);
    return {contract(fromZero(a, aLow, aHigh), fromZero(b, bLow, bHigh)).retyped(dtype::qint32),
            Tensor::scalar(step * -0x1p31F), Tensor::scalar(step * 0x1p31F)};
  };
}

Kernel convolution(OpView& op) {
  const Sliding sliding(op, 4, "dilations");
  require(sliding.strides.size() == 4 && sliding.strides[1] == sliding.strides[2], "the two strides must be equal");
  require(sliding.dilations == Ints(4, 1), "the dilations must be 1");
  return withRanges(op, [sliding](const Tensor& input, const Tensor& filter) {
    math::requireRank(filter, 4, "the filter");
    const math::Window window = sliding.spatialWindow(input.shape(), {1, filter.dim(0), filter.dim(1), 1});
    return math::convolve(input, filter, {.window = {window[1], window[2]}}, dtype::i32);
  });
}

Kernel product(OpView& op) {
  const math::Transposed transposed{op.attr("transpose_a", false), op.attr("transpose_b", false)};
  return withRanges(op, [transposed](const Tensor& a, const Tensor& b) {
    math::requireRank(a, 2, "the left operand");
    math::requireRank(b, 2, "the right operand");
    return math::matrixProduct(a, b, dtype::i32, transposed);
  });
}

}  // namespace

void addTfRangeContract(Registry& ops) {
  ops.add("tf.QuantizedConv2D", convolution, {.types = kQint});
  ops.add("tf.QuantizedMatMul", product, {.types = kQint});
}

}  // namespace assay
