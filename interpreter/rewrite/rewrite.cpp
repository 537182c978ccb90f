#include "interpreter/rewrite/rewrite.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/Interfaces/FunctionInterfaces.h>
#include <re2/re2.h>

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/context.h"
#include "interpreter/value/convert.h"

namespace assay::ir {
namespace {

Op rootOf(Op op) {
  while (op.parent()) op = op.parent();
  return op;
}

bool dependsOnFloatType(Op op) {
  static const RE2 kName(
      "(?i)bitcast|random|rng|truncatednormal|multinomial|next_?after|decoderaw|asstring|custom_call");
  return RE2::PartialMatch({op.name().data(), op.name().size()}, kName);
}

// Subtypes and references of TensorFlow's types are only text to us.
mlir::Type widenedOpaque(mlir::OpaqueType type) {
  static const RE2 kFloat(R"((^|[<x ,.])(?:f32|b?f16)(ref|\b))");
  std::string data = type.getTypeData().str();
  RE2::GlobalReplace(&data, kFloat, R"(\1f64\2)");
  return mlir::OpaqueType::get(type.getDialectNamespace(), data);
}

// An attribute that cannot be decoded stays, to be refused if a run reaches it.
mlir::Attribute widenedElements(mlir::Attribute attribute, mlir::ShapedType wideType) {
  try {
    const Tensor values = widened(decodeElements(attribute));
    if (!values) return attribute;
    return mlir::DenseElementsAttr::getFromRawBuffer(wideType,
                                                     {static_cast<const char*>(values.data()), values.byteSize()});
  } catch (const Error&) {
    return attribute;
  }
}

void widen(mlir::Operation* root) {
  const mlir::Type f64 = mlir::Float64Type::get(root->getContext());
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::FloatType) { return f64; });
  replacer.addReplacement([](mlir::OpaqueType type) { return widenedOpaque(type); });
  replacer.addReplacement([&](mlir::TypedAttr typed) -> std::pair<mlir::Attribute, mlir::WalkResult> {
    mlir::Attribute wide = typed;
    if (const auto real = mlir::dyn_cast<mlir::FloatAttr>(typed)) {
      wide = mlir::FloatAttr::get(f64, real.getValueAsDouble());
    } else if (const auto type = mlir::dyn_cast<mlir::RankedTensorType>(typed.getType());
               type && mlir::isa<mlir::FloatType, mlir::ComplexType>(type.getElementType())) {
      wide = widenedElements(typed, mlir::cast<mlir::ShapedType>(replacer.replace(type)));
    }
    return {wide, mlir::WalkResult::skip()};
  });
  replacer.addReplacement([](mlir::DenseArrayAttr array) -> std::pair<mlir::Attribute, mlir::WalkResult> {
    return {array, mlir::WalkResult::skip()};
  });
  root->walk([&](mlir::Operation* op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false, /*replaceTypes=*/true);
    if (op->isRegistered() || op->getPropertiesStorageSize() == 0) return;
    mlir::Attribute& properties = *op->getPropertiesStorage().as<mlir::Attribute*>();
    if (properties) properties = replacer.replace(properties);
  });
}

void removeCases(mlir::Operation* root) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](mlir::DictionaryAttr dictionary) {
    llvm::SmallVector<mlir::NamedAttribute> kept(dictionary.getValue());
    llvm::erase_if(kept, [](mlir::NamedAttribute entry) { return entry.getName().strref().starts_with("assay."); });
    return mlir::DictionaryAttr::get(dictionary.getContext(), kept);
  });
  replacer.recursivelyReplaceElementsIn(root);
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
  const std::vector<Op> ops = rootOf(original).nestedOps();
  function = Function(module.root().nestedOps().at(std::ranges::find(ops, original) - ops.begin()));
}

std::optional<Copy> widened(Function function) {
  if (std::ranges::any_of(rootOf(function).nestedOps(), dependsOnFloatType)) return std::nullopt;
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
  removeCases(unwrap(copy.module.root()));
  auto target = mlir::cast<mlir::FunctionOpInterface>(unwrap(copy.function));
  const auto parsed = [&](const std::string& text) {
    const mlir::Attribute attribute = mlir::parseAttribute(text, target.getContext());
    if (!attribute) unsupported("a case cannot hold the value ", text.substr(0, 80));
    return attribute;
  };
  for (const auto& [argument, type] : attributes.returnedVariables)
    returnVariable(target, argument, mlir::cast<mlir::TypeAttr>(parsed(type)).getValue());
  for (const auto& [argument, text] : attributes.inputs) target.setArgAttr(argument, "assay.input", parsed(text));
  for (size_t i = 0; i < attributes.expected.size() && i < target.getNumResults(); ++i)
    target.setResultAttr(i, "assay.expect", parsed(attributes.expected[i]));
  for (const auto& [name, text] : attributes.settings) target->setAttr(name, parsed(text));
  return copy.module.print();
}

}  // namespace assay::ir
