// What tfr offers for writing a quantized op in terms of its storage integers.
#include <algorithm>
#include <cmath>

#include "interpreter/exec/registry.h"
#include "interpreter/ops/tfr/raw_ops.h"
#include "interpreter/ops/tfr/values.h"
#include "interpreter/value/objects.h"

namespace assay {
namespace {

// Always within the range of i8.
Tensors activationRange(const std::string& activation, double scale, int64_t zeroPoint) {
  require(scale > 0, "the scale must be positive, got ", scale);
  const auto bound = [&](double real) {
    return fromScalar(dtype::i32, std::clamp(std::round(real / scale) + static_cast<double>(zeroPoint), -128.0, 127.0));
  };
  const Tensor highest = Tensor::scalar<int32_t>(127);
  if (activation == "NONE") return {Tensor::scalar<int32_t>(-128), highest};
  if (activation == "RELU") return {bound(0), highest};
  if (activation == "RELU6") return {bound(0), bound(6)};
  if (activation == "RELU_N1_TO_1") return {bound(-1), bound(1)};
  invalid("the activation must be one of NONE, RELU, RELU6, RELU_N1_TO_1, got ", quoted(activation));
}

Tensors parameters(const Tensor& tensor) {
  const Quantization& quantization = tensor.type().quantization();
  const Shape shape = quantization.axis ? Shape{std::ssize(quantization.scales)} : Shape{};
  return {fromVector(dtype::f32, shape, quantization.scales), fromVector(dtype::i32, shape, quantization.zeroPoints)};
}

Tensor rawData(const Tensor& value) {
  if (value.type() != dtype::tuple) return tfr::tensorOf(value).retyped(value.type().storageType());
  Tensors members = tfr::membersOf(value);
  std::ranges::transform(members, members.begin(), rawData);
  return makeTuple(std::move(members));
}

// round(input * scale) + zeroPoint, in f32.
Kernel rescale(OpView& op) {
  return [rawOps = tfr::RawOps(op)](Context& context, const Tensor& input, const Tensor& scale, int64_t zeroPoint) {
    const Tensor scaled = rawOps.run(context, "tf.Mul", {rawOps.cast(context, input, dtype::f32), scale}, dtype::f32);
    const Tensor rounded = rawOps.run(context, "tf.Round", {scaled}, dtype::f32);
    const Tensor shifted = rawOps.run(context, "tf.Add", {rounded, fromScalar(dtype::f32, zeroPoint)}, dtype::f32);
    return rawOps.cast(context, shifted, dtype::i32);
  };
}

// The product of the input's and the filter's scale is rounded to f32, and divided in f64.
Tensor scaleFactor(double outputScale, const Tensor& list) {
  const Tensors& scales = tfr::membersOf(list);
  verify(scales.size() == 2 && scales[0].type() == dtype::f32 && scales[1].type() == dtype::f32 &&
             scales[0].size() == 1 && scales[1].rank() <= 1,
         "takes the f32 scale of the input and the f32 scale or scales of the filter, got ", describe(list));
  Tensor factors = scales[1];
  const float inputScale = scales[0].elements<float>()[0];
  for (float& factor : factors.mutableElements<float>()) factor = static_cast<float>(inputScale * factor / outputScale);
  return factors;
}

}  // namespace

void addTfrQuantization(Registry& ops) {
  ops.add("tfr.quant_act_range", activationRange);
  ops.add("tfr.quant_qparam", parameters);
  ops.add("tfr.quant_raw_data", rawData);
  ops.add("tfr.quant_rescale", rescale);
  ops.add("tfr.quant_scale_factor", scaleFactor);
}

}  // namespace assay
