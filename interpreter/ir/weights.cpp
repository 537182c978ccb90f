#include "interpreter/ir/weights.h"

#include <mlir/IR/OpDefinition.h>

#include "interpreter/ir/bridge.h"

namespace assay::ir {

mlir::AsmResourceBlob holdWeights(mlir::MLIRContext* context, const Tensor& elements) {
  const Tensor& held = ModuleData::of(context).weights[elements.data()] = elements;
  return mlir::UnmanagedAsmResourceBlob::allocateWithAlign({static_cast<const char*>(held.data()), held.byteSize()},
                                                           held.type().bytes());
}

Tensor weightsOf(mlir::DenseResourceElementsAttr resource) {
  const auto& weights = ModuleData::of(resource.getContext()).weights;
  const auto found = weights.find(resource.getData().data());
  return found == weights.end() ? Tensor() : found->second;
}

mlir::Attribute withDenseWeights(mlir::Attribute attribute) {
  if (!attribute || ModuleData::of(attribute.getContext()).weights.empty()) return attribute;
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](mlir::DenseResourceElementsAttr resource) -> mlir::Attribute {
    if (!weightsOf(resource)) return resource;
    return mlir::DenseElementsAttr::getFromRawBuffer(resource.getType(), resource.getData());
  });
  return replacer.replace(attribute);
}

DenseCopy::DenseCopy(mlir::Operation* op) {
  if (ModuleData::of(op->getContext()).weights.empty()) return;
  // Values are numbered within this op.
  mlir::Operation* scope = op;
  while (!scope->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) scope = scope->getParentOp();
  scope_ = scope->clone(copies_);
  of(op)->walk([](mlir::Operation* inner) { changeAttributes(inner, withDenseWeights); });
}

}  // namespace assay::ir
