#include "interpreter/rewrite/lone_op.h"

#include <mlir/IR/Builders.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/structure.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/rewrite/build.h"
#include "interpreter/value/objects.h"

namespace assay::ir {
namespace {

mlir::Attribute buildSetting(const Tensor& value, mlir::MLIRContext* context) {
  if (value.type() == dtype::object) {
    const auto& held = value.object<HeldAttribute>("an attribute").held;
    if (const auto* attribute = std::get_if<Attribute>(&held)) return unwrap(*attribute);
    return mlir::TypeAttr::get(buildType(std::get<ElementType>(held), context));
  }
  if (value.type() == dtype::tuple) {
    llvm::SmallVector<mlir::Attribute> members;
    for (const Tensor& member : value.object<Tuple>("a list").members) members.push_back(buildSetting(member, context));
    return mlir::ArrayAttr::get(context, members);
  }
  if (value.rank() == 0 && value.type() == dtype::string)
    return mlir::StringAttr::get(context, value.elements<std::string>()[0]);
  const mlir::DenseElementsAttr elements = buildElements(value, context);
  const bool isNumber = value.rank() == 0 && value.type().is(kBoolean | kInteger | kReal);
  return isNumber ? elements.getSplatValue<mlir::Attribute>() : mlir::Attribute(elements);
}

}  // namespace

std::string HeldAttribute::describe() const {
  const auto* attribute = std::get_if<Attribute>(&held);
  return attribute != nullptr ? attribute->text() : concat(std::get<ElementType>(held));
}

std::shared_ptr<const Function> buildFunctionAt(Op site, const LoneOp& op) {
  mlir::MLIRContext* context = unwrap(site)->getContext();
  const mlir::Location place = unwrap(site)->getLoc();
  const auto tensorOf = [&](std::optional<ElementType> element) -> mlir::Type {
    return element ? mlir::UnrankedTensorType::get(buildType(*element, context)) : opaqueType(context, "tfr", "tensor");
  };
  mlir::OperationState applied(place, op.name);
  for (const auto& [name, setting] : op.attributes) {
    verify(!name.empty(), "an attribute of ", op.name, " has no name");
    applied.addAttribute(
        name, setting.isElements ? buildElements(setting.value, context) : buildSetting(setting.value, context));
  }
  llvm::SmallVector<mlir::Type> inputs;
  for (const ElementType element : op.operands) inputs.push_back(tensorOf(element));
  for (const std::optional<ElementType> element : op.results) applied.addTypes(tensorOf(element));

  context->getOrLoadDialect("func");
  OwnedModule root = mlir::ModuleOp::create(place);
  auto builder = mlir::OpBuilder::atBlockEnd(root->getBody());
  mlir::OperationState header(place, "func.func");
  header.addAttribute("sym_name", builder.getStringAttr(op.name));
  header.addAttribute("function_type", mlir::TypeAttr::get(builder.getFunctionType(inputs, applied.types)));
  header.addRegion();
  mlir::Operation* function = builder.create(header);
  applied.addOperands(
      builder.createBlock(&function->getRegion(0), {}, inputs, llvm::SmallVector<mlir::Location>(inputs.size(), place))
          ->getArguments());
  mlir::OperationState end(place, "func.return");
  end.addOperands(builder.create(applied)->getResults());
  builder.create(end);

  site.lookup("");  // so that the table of symbols is filled
  const auto made = std::make_shared<std::pair<Module, Function>>(adopt(std::move(root)), Function(Op(function)));
  auto& symbols = ModuleData::of(context).symbols;
  symbols[function->getParentOp()] = symbols.at(unwrap(site)->getParentOfType<mlir::ModuleOp>());
  exemptFromVerification(made->first);
  return {made, &made->second};
}

}  // namespace assay::ir
