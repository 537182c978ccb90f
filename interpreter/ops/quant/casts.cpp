// Casts to and from !quant.uniform, in MLIR's quant dialect and in TensorFlow's two forks of it.
#include "interpreter/exec/registry.h"
#include "interpreter/math/quantize.h"

namespace assay {
namespace {

// The dialects leave ties open. They go as in tfl.quantize, which TensorFlow lowers the cast to.
Kernel quantizeCast(OpView& op) {
  op.ignore({"volatile"});
  const ElementType type = op.resultType().element;
  verify(type.is(kQuantized), "the result must be quantized, got ", op.resultType());
  return [type](const Tensor& x) {
    verify(x.type() == type.quantization().expressed, type, " does not express the elements of ", x);
    return math::quantize(x, type, {.ties = math::Ties::awayFromZero});
  };
}

Tensor dequantizeCast(const Tensor& x) { return math::dequantize(x); }

// Only the bits count: the integers may be signless where the storage is unsigned.
Kernel storageCast(OpView& op) {
  const ElementType type = op.resultType().element;
  return [type](const Tensor& x) {
    verify(type.is(kInteger | kQuantized) && type.is(kQuantized) != x.type().is(kQuantized) &&
               type.bits() == x.type().bits(),
           "must cast between a quantized type and integers of its width, not from ", x.type(), " to ", type);
    return convert(x, type);
  };
}

Kernel statistics(OpView& op) {
  op.ignore({"layerStats", "axisStats", "axis", "bitsNum", "narrowRange"});
  return [](Tensor x) { return x; };
}

}  // namespace

void addQuantCasts(Registry& ops) {
  const Registry::Shared all(ops, Flow::elementwise);
  for (const char* dialect : {"quant", "quantfork", "quantization"}) {
    ops.add(concat(dialect, ".dcast"), dequantizeCast, {.types = kQuantized});
    ops.add(concat(dialect, ".qcast"), quantizeCast, {.types = kReal});
    ops.add(concat(dialect, ".scast"), storageCast, {.types = kInteger | kQuantized});
    ops.add(concat(dialect, ".stats"), statistics, {.types = kReal});
  }
}

}  // namespace assay
