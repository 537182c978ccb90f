#include "interpreter/ops/hlo/elementwise.h"

#include "interpreter/exec/shortcuts.h"
#include "interpreter/ops/elementwise.h"
#include "interpreter/ops/hlo/quantized.h"

namespace assay::hlo {
namespace {

// Results are correctly rounded or nearly so, which meets any accuracy that can be asked for.
void verifyAccuracy(const ir::Attribute& accuracy) {
  if (!accuracy) return;
  accuracy.expectFields({"atol", "rtol", "ulps", "mode"});
  const std::array tolerances{accuracy.field("atol", 0.0), accuracy.field("rtol", 0.0),
                              static_cast<double>(accuracy.field<int64_t>("ulps", 0))};
  const auto mode = accuracy.field<std::string>("mode", "DEFAULT");
  for (const double tolerance : tolerances) {
    verify(tolerance >= 0, "a tolerance of result_accuracy cannot be negative");
    verify(tolerance == 0 || mode == "TOLERANCE", "result_accuracy takes no tolerances in the mode ", mode);
  }
}

ElementType resultElement(ElementType operand, ElementwiseTraits::Result result) {
  using enum ElementwiseTraits::Result;
  if (result == boolean) return dtype::i1;
  if (result != complex) return result == component ? operand.component() : operand;
  verify(operand == dtype::f32 || operand == dtype::f64, "there is no complex type with parts of type ", operand);
  return operand == dtype::f32 ? dtype::c64 : dtype::c128;
}

// A result that is quantized per axis has the axis of the operands that are, and there is such an operand.
void verifyQuantizedAxes(const OpView& op) {
  bool anyPerAxis = false;
  for (const Type* operand : operandTypes(op)) {
    if (!quantizedAxis(operand->element)) continue;
    anyPerAxis = true;
    verify(quantizedAxis(operand->element) == quantizedAxis(op.resultType().element),
           "the result must be quantized along the same axis as ", *operand);
  }
  verify(anyPerAxis || !quantizedAxis(op.resultType().element), "the result is quantized per axis, but no operand is");
}

}  // namespace

void addElementwise(Registry& ops, std::string_view name, const math::Elementwise& function, const OpFacts& facts,
                    ElementwiseTraits traits) {
  const Binder bind = [=](OpView& op) {
    if (traits.hasAccuracy) verifyAccuracy(op.find("result_accuracy"));
    verifyQuantizedAxes(op);
    declareElementwise(op, function);
    const auto rule = [=](const TensorTypes& in) {
      verifyCompatibleElements(in.front().element, in.back().element, "the operands");
      return TensorTypes{{resultElement(in[0].element, traits.result), mergeShapes(in, "the operands")}};
    };
    return constrained(op, rule, dequantizing(op, elementwiseKernel(function)), traits.finest);
  };
  const TypeSet types = function.types();
  add(ops, name, bind, {.types = (types & kReal) != 0 ? types | kQuantized : types}, Flow::elementwise | facts);
}

}  // namespace assay::hlo
