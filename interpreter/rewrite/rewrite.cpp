#include "interpreter/rewrite/rewrite.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/ir/printing.h"
#include "interpreter/ir/structure.h"
#include "interpreter/ir/syntax/dialects.h"
#include "interpreter/rewrite/build.h"
#include "interpreter/value/convert.h"

namespace assay::ir {
namespace {

// TensorFlow's references, and the types that hold others.
mlir::Type widenedOpaque(mlir::OpaqueType type, mlir::AttrTypeReplacer& replacer) {
  const llvm::StringRef dialect = type.getDialectNamespace();
  if (auto members = membersOf(type)) {
    for (mlir::Type& member : *members) member = replacer.replace(member);
    return opaqueType(type.getContext(), dialect, type.getTypeData().split('<').first, *members);
  }
  const Type& decoded = decodeType(type);
  if (decoded.form != Type::Form::reference || !decoded.element.is(kInexact)) return type;
  return opaqueType(type.getContext(), dialect, decoded.element.is(kComplex) ? "complex128ref" : "f64ref");
}

// An attribute that cannot be decoded stays, to be refused if a run reaches it.
mlir::Attribute widenedElements(mlir::Attribute attribute) {
  try {
    const Tensor values = widened(decodeElements(attribute));
    return values ? buildElements(values, attribute.getContext()) : attribute;
  } catch (const Error&) {
    return attribute;
  }
}

void widen(mlir::Operation* root) {
  const mlir::Type f64 = mlir::Float64Type::get(root->getContext());
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::FloatType) { return f64; });
  replacer.addReplacement([&](mlir::OpaqueType type) { return widenedOpaque(type, replacer); });
  replacer.addReplacement([&](mlir::TypedAttr typed) -> std::pair<mlir::Attribute, mlir::WalkResult> {
    mlir::Attribute wide = typed;
    if (const auto real = mlir::dyn_cast<mlir::FloatAttr>(typed)) {
      wide = mlir::FloatAttr::get(f64, real.getValueAsDouble());
    } else if (const auto type = mlir::dyn_cast<mlir::RankedTensorType>(typed.getType());
               type && mlir::isa<mlir::FloatType, mlir::ComplexType>(type.getElementType())) {
      wide = widenedElements(typed);
    } else if (const auto dense = mlir::dyn_cast<mlir::DenseFPElementsAttr>(typed)) {
      wide = dense.mapValues(f64, [](llvm::APFloat value) {
        bool isInexact = false;
        value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
        return value.bitcastToAPInt();
      });
    }
    return {wide, mlir::WalkResult::skip()};
  });
  replacer.addReplacement([](mlir::DenseArrayAttr array) -> std::pair<mlir::Attribute, mlir::WalkResult> {
    return {array, mlir::WalkResult::skip()};
  });
  root->walk([&](mlir::Operation* op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/false, /*replaceLocs=*/false, /*replaceTypes=*/true);
    changeAttributes(op, [&](mlir::Attribute attributes) { return replacer.replace(attributes); });
  });
}

void returnVariable(mlir::FunctionOpInterface function, size_t argument, mlir::Type type) {
  for (mlir::Block& block : function.getFunctionBody()) {
    if (block.empty() || Op(&block.back()).name() != "func.return") continue;
    mlir::Operation* end = &block.back();
    mlir::OperationState read(end->getLoc(), "tf.ReadVariableOp", function.getArgument(argument), type);
    end->insertOperands(end->getNumOperands(), mlir::OpBuilder(end).create(read)->getResults());
  }
  std::ignore = function.insertResult(function.getNumResults(), type, {});
}

}  // namespace

Copy::Copy(Function original) : module(adopt(mlir::cast<mlir::ModuleOp>(unwrap(rootOf(original))->clone()))) {
  exemptFromVerification(module);
  const std::vector<Op> ops = rootOf(original).nestedOps();
  function = Function(module.root().nestedOps().at(std::ranges::find(ops, original) - ops.begin()));
}

Copy widened(Function function) {
  Copy copy(function);
  widen(unwrap(copy.module.root()));
  return copy;
}

Tensor widened(const Tensor& value) {
  if (!value.type().is(kInexact)) return value;
  return convert(value, value.type().is(kComplex) ? dtype::c128 : dtype::f64);
}

std::string caseText(Function function, const CaseAttributes& attributes) {
  const Copy copy(function);
  removeOurAttributes(unwrap(copy.module.root()));
  auto target = mlir::cast<mlir::FunctionOpInterface>(unwrap(copy.function));
  mlir::MLIRContext* context = target.getContext();
  for (const auto& [argument, element] : attributes.returnedVariables)
    returnVariable(target, argument, mlir::UnrankedTensorType::get(buildType(element, context)));
  for (const auto& [argument, value] : attributes.inputs)
    target.setArgAttr(argument, "assay.input", buildLiteral(value, context));
  for (size_t i = 0; i < attributes.expected.size() && i < target.getNumResults(); ++i)
    target.setResultAttr(i, "assay.expect", buildLiteral(attributes.expected[i], context));
  mlir::Builder builder(context);
  if (attributes.atol > 0) target->setAttr("assay.atol", builder.getF64FloatAttr(attributes.atol));
  if (attributes.signedZeros) target->setAttr("assay.signed_zeros", builder.getBoolAttr(true));
  if (attributes.spreadsBuffers) target->setAttr("assay.spread_buffers", builder.getUnitAttr());
  return printWithOrigins(copy.module);
}

}  // namespace assay::ir
