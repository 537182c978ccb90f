// Changes of element type.
#include <cmath>
#include <cstring>

#include "interpreter/math/axes.h"
#include "interpreter/math/elementwise.h"
#include "interpreter/math/fft.h"
#include "interpreter/math/quantize.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/tfl/constant.h"
#include "interpreter/ops/tfl/quantized.h"
#include "interpreter/ops/truncation.h"

namespace assay::tfl {
namespace {

Kernel quantize(OpView& op) {
  op.ignore({"qtype"});
  const ElementType result = op.resultType().element;
  const ElementType input = op.operandType(0).element;
  if (!result.is(kQuantized) || !input.is(kReal | kQuantized)) refuseTypes(op);
  if (input.is(kQuantized)) {
    return centeredKernel(Affine(result), Multiplier::of(double{Affine(input).scale} / Affine(result).scale));
  }
  // A model file cannot hold a narrow range, so only a constant, which the converter folds, is kept inside one.
  Quantization quantization = result.quantization();
  if (!isConstant(op.op().operands()[0])) {
    quantization.min = result.storageType().lowestInteger();
    quantization.max = static_cast<int64_t>(result.storageType().highestInteger());
  }
  return [=](const Tensor& x) { return math::quantize(x, quantization, {}).retyped(result); };
}

Kernel dequantize(OpView& op) {
  const ElementType result = op.resultType().element;
  if (!result.is(kReal) || !op.operandType(0).element.is(kReal | kQuantized)) refuseTypes(op);
  return [result](const Tensor& x) { return convert(x.type().is(kReal) ? x : math::dequantize(x), result); };
}

Kernel fakeQuant(OpView& op) {
  const math::NudgedRange range(static_cast<float>(op.attr<double>("min")), static_cast<float>(op.attr<double>("max")),
                                op.attr<int64_t>("num_bits"), op.attr("narrow_range", false));
  verify(range.min < range.max, "the range is empty");
  const auto loop = math::Elementwise::unary([range]<Real T>(T x) {
    const T inside = std::min<T>(range.max, std::max<T>(range.min, x));
    return std::round((inside - range.min) * (1 / range.scale)) * range.scale + range.min;
  });
  return [loop](const Tensor& x) { return loop(x); };
}

// Gives each element's error against a float reference. Unless it is only to log them, one of more than `tolerance`
// quantization steps is an error; a tolerance below 0.1 turns that off.
Kernel numericVerify(OpView& op) {
  const auto tolerance = static_cast<float>(op.attr("tolerance", 5.0));
  const bool enforced = op.attr("log_if_failed", false) && tolerance >= 0.1F;
  const float allowed = enforced ? tolerance * operandAffine(op).scale : INFINITY;
  const auto loop = math::Elementwise::binary([allowed]<Real T>(T x, T reference) {
    require(!(std::abs(x - reference) > allowed), double{x}, " is too far from its reference, ", double{reference});
    return x - reference;
  });
  return [loop](const Tensor& x, const Tensor& reference) {
    math::requireSameShape(x, reference);
    return loop(convert(x.type().is(kQuantized) ? math::dequantize(x) : x, reference.type()), reference);
  };
}

Kernel cast(OpView& op) {
  return [type = op.resultType().element.storageType()](const Tensor& x) {
    // A complex number is true by its real part alone.
    return markingOverflows(convert(type.is(kComplex) ? x : convert(x, x.type().component()), type), x);
  };
}

Kernel bitcast(OpView& op) {
  return [type = op.resultType().element.storageType()](const Tensor& x) {
    verify(x.type().is(kNumeric) && type.is(kNumeric), "cannot read ", x, " as ", type);
    const int from = x.type().bytes();
    Shape shape = x.shape();
    if (from > type.bytes()) shape.push_back(from / type.bytes());
    if (from < type.bytes()) {
      require(x.dim(-1) == type.bytes() / from, "the last axis of ", x, " does not make one ", type);
      shape.pop_back();
    }
    Tensor result = Tensor::uninitialized(type, shape);
    if (x.size() > 0) std::memcpy(result.mutableData(), x.data(), x.byteSize());
    return result;
  };
}

Kernel bucketize(OpView& op) {
  const auto boundaries = op.attr<std::vector<double>>("boundaries");
  verify(std::ranges::is_sorted(boundaries), "the boundaries are not sorted");
  return [boundaries](const Tensor& x) {
    std::vector<double> values = toVector<double>(x.type().is(kReal) ? x : convert(x, dtype::f32));
    for (double& value : values)
      value = static_cast<double>(std::ranges::upper_bound(boundaries, value) - boundaries.begin());
    return fromVector(dtype::i32, x.shape(), values);
  };
}

Kernel rfft2d(OpView& op) {
  return [result = op.resultType().element](const Tensor& x, const Ints& lengths) {
    const auto isPowerOfTwo = [](int64_t length) { return length > 0 && (length & (length - 1)) == 0; };
    require(lengths.size() == 2 && std::ranges::all_of(lengths, isPowerOfTwo),
            "the lengths must be two powers of two, got ", lengths);
    return math::realFft(x, lengths, result);
  };
}

}  // namespace
}  // namespace assay::tfl

namespace assay {

void addTflConversion(Registry& ops) {
  using namespace tfl;
  ops.add("tfl.NumericVerify", numericVerify, {.types = kQuantized | kReal}, Fact::effects);
  addOnStorage(ops, "tfl.bitcast", bitcast, bitcastFacts());
  ops.add("tfl.bucketize", bucketize, {.types = kInteger | kReal}, Flow::elementwise);
  addOnStorage(ops, "tfl.cast", cast, Flow::elementwise | Fact::conversion);
  ops.add("tfl.dequantize", dequantize, Flow::elementwise);
  ops.add("tfl.fake_quant", fakeQuant, {.types = kReal}, Flow::elementwise);
  ops.add("tfl.quantize", quantize, Flow::elementwise);
  ops.add("tfl.rfft2d", rfft2d, {.types = kReal}, alongLast(2) | Fact::orderFree | Accuracy::tensor);
}

}  // namespace assay
