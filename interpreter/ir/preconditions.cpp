#include "interpreter/ir/preconditions.h"

#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>

namespace assay::ir {
namespace {

// Each map comes with a memref and its indices, and the count of elements follows them all.
mlir::LogicalResult verifyDma(mlir::Operation* op, std::initializer_list<llvm::StringRef> maps) {
  unsigned operands = 1;
  for (const llvm::StringRef name : maps) {
    const auto map = op->getAttrOfType<mlir::AffineMapAttr>(name);
    if (!map) return op->emitOpError("needs the affine map ") << name;
    operands += 1 + map.getValue().getNumInputs();
  }
  if (op->getNumOperands() < operands) return op->emitOpError("needs at least ") << operands << " operands";
  return mlir::success();
}

mlir::LogicalResult verifySelect(mlir::Operation* op) {
  if (op->getNumOperands() == 0 || op->getNumResults() == 0 || op->getOperand(0).getType().isSignlessInteger(1) ||
      !mlir::isa<mlir::ShapedType>(op->getOperand(0).getType()) ||
      mlir::isa<mlir::ShapedType>(op->getResult(0).getType()))
    return mlir::success();
  return op->emitOpError("has a condition with a shape, and a result without one");
}

mlir::LogicalResult verifySwitch(mlir::Operation* op) {
  if (op->getNumSuccessors() <= 1 || op->getAttr("case_values")) return mlir::success();
  return op->emitOpError("has cases without values");
}

mlir::LogicalResult verifyAllShaped(mlir::Operation* op) {
  if (op->getNumOperands() >= 2 && llvm::all_of(op->getOperandTypes(), llvm::IsaPred<mlir::ShapedType>) &&
      op->getNumRegions() == 1 && !op->getRegion(0).empty())
    return mlir::success();
  return op->emitOpError("needs inputs and outputs that have shapes, and a body");
}

mlir::LogicalResult verifyStructured(mlir::linalg::LinalgOp op) {
  // A named op's maps follow from its definition. This is only MLIR's note of them, which a file may have outdated.
  op->removeDiscardableAttr("linalg.memoized_indexing_maps");
  if (const auto maps = op->getAttrOfType<mlir::ArrayAttr>("indexing_maps");
      maps && maps.size() != op->getNumOperands())
    return op->emitOpError("needs one indexing map for each operand");
  return op.hasDynamicIndexingMaps() ? op.verifyIndexingMapRequiredAttributes() : mlir::success();
}

}  // namespace

mlir::LogicalResult verifyPreconditions(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (op->hasTrait<mlir::OpTrait::AttrSizedOperandSegments>() &&
      failed(mlir::OpTrait::impl::verifyOperandSizeAttr(op, "operandSegmentSizes")))
    return mlir::failure();
  if (name == "affine.dma_start") return verifyDma(op, {"src_map", "dst_map", "tag_map"});
  if (name == "affine.dma_wait") return verifyDma(op, {"tag_map"});
  if (name == "arith.select") return verifySelect(op);
  if (name == "cf.switch") return verifySwitch(op);
  if (name == "linalg.reduce" && failed(verifyAllShaped(op))) return mlir::failure();
  if (name == "vector.print" && op->getAttr("stringLiteral") && !op->getAttr("punctuation"))
    return op->emitOpError("lacks its punctuation");
  if (const auto structured = mlir::dyn_cast<mlir::linalg::LinalgOp>(op)) return verifyStructured(structured);
  return mlir::success();
}

bool needsSoundRegions(mlir::Operation* op) {
  return llvm::is_contained<llvm::StringRef>({"scf.forall.in_parallel", "vector.mask"}, op->getName().getStringRef());
}

}  // namespace assay::ir
