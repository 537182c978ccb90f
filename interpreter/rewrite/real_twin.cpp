#include "interpreter/rewrite/real_twin.h"

#include <mlir/IR/Builders.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/structure.h"

namespace assay::ir {
namespace {

mlir::Type inReals(mlir::Type type) {
  auto tensor = mlir::dyn_cast<mlir::TensorType>(type);
  if (!tensor || !decodeType(type).element.is(kQuantized | kReal)) return type;
  return tensor.clone(mlir::Float32Type::get(type.getContext()));
}

}  // namespace

RealTwin realTwin(Op op) {
  mlir::Operation* original = unwrap(op);
  if (original->getNumRegions() > 0) unsupported("an op with regions has no twin in real numbers");
  const mlir::Location place = original->getLoc();
  const auto inputs = llvm::map_to_vector(original->getOperandTypes(), inReals);
  const auto results = llvm::map_to_vector(original->getResultTypes(), inReals);

  OwnedModule root = mlir::ModuleOp::create(place);
  auto builder = mlir::OpBuilder::atBlockEnd(root->getBody());
  mlir::OperationState header(place, "func.func");
  header.addAttribute("sym_name", builder.getStringAttr("main"));
  header.addAttribute("function_type", mlir::TypeAttr::get(builder.getFunctionType(inputs, results)));
  header.addRegion();
  mlir::Operation* function = builder.create(header);
  mlir::Block* body =
      builder.createBlock(&function->getRegion(0), {}, inputs, llvm::SmallVector<mlir::Location>(inputs.size(), place));
  mlir::Operation* twin = builder.clone(*original);
  twin->setOperands(body->getArguments());
  for (auto [result, type] : llvm::zip(twin->getResults(), results)) result.setType(type);
  mlir::OperationState end(place, "func.return");
  end.addOperands(twin->getResults());
  builder.create(end);

  RealTwin made{adopt(std::move(root)), Function(Op(function))};
  exemptFromVerification(made.module);
  return made;
}

}  // namespace assay::ir
