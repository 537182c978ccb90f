#include "interpreter/ops/elementwise.h"

#include "interpreter/exec/shortcuts.h"

namespace assay {

Kernel elementwiseKernel(math::Elementwise function) {
  const size_t arity = function.arity();
  return Kernel::raw({arity, arity}, [function = std::move(function)](const Call& call) {
    std::array<const Tensor*, 3> operands{};
    Tensor* spent = nullptr;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      Tensor& operand = call.slots[call.operands[i].slot];
      operands[i] = &operand;
      const bool isFree = !operand.isInline() && call.operands[i].lastUse && operand.ownsElements();
      if (isFree && (spent == nullptr || operand.size() > spent->size())) spent = &operand;
    }
    call.finish(function.apply(std::span(operands).first(call.operands.size()), spent));
  });
}

void addElementwise(Registry& ops, std::string name, const math::Elementwise& function, const OpFacts& facts,
                    TypeSet among) {
  const auto bind = [function](OpView& op) {
    declareElementwise(op, function);
    return elementwiseKernel(function);
  };
  ops.add(std::move(name), bind, {.types = function.types() & among}, Flow::elementwise | facts);
}

OpFacts bitcastFacts() {
  return Fact::readsBits | refinedBy([](ir::Op op) {
           const bool keepsWidth = op.operands().size() == 1 && op.results().size() == 1 &&
                                   op.operands()[0].type().element.bits() == op.results()[0].type().element.bits();
           return keepsWidth ? OpFacts(Flow::elementwise) : OpFacts();
         });
}

}  // namespace assay
