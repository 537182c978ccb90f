// The custom syntax of tfr.
#include <mlir/Interfaces/FunctionImplementation.h>

#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {
namespace {

using Operands = llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand>;

mlir::ParseResult parseFunction(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  mlir::Builder& builder = parser.getBuilder();
  const auto makeType = [](mlir::Builder& types, auto arguments, auto results, auto /*variadic*/, auto& /*error*/) {
    return types.getFunctionType(arguments, results);
  };
  return mlir::function_interface_impl::parseFunctionOp(
      parser, op, /*allowVariadic=*/false, builder.getStringAttr("function_type"), makeType,
      builder.getStringAttr("arg_attrs"), builder.getStringAttr("res_attrs"));
}

// `{attributes} : (operand types) -> result types`
mlir::ParseResult parseTypes(mlir::OpAsmParser& parser, mlir::OperationState& op, const Operands& operands) {
  mlir::FunctionType type;
  return mlir::failure(parser.parseOptionalAttrDict(op.attributes) || parser.parseColonType(type) ||
                       parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), op.operands) ||
                       parser.addTypesToList(type.getResults(), op.types));
}

mlir::ParseResult parseParenthesized(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  Operands operands;
  return mlir::failure(parser.parseOperandList(operands, mlir::AsmParser::Delimiter::Paren) ||
                       parseTypes(parser, op, operands));
}

mlir::ParseResult parseCall(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  mlir::FlatSymbolRefAttr callee;
  return mlir::failure(parser.parseAttribute(callee, "callee", op.attributes) || parseParenthesized(parser, op));
}

mlir::ParseResult parseGetElement(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  Operands operands(2);
  return mlir::failure(parser.parseOperand(operands[0]) || parser.parseLSquare() || parser.parseOperand(operands[1]) ||
                       parser.parseRSquare() || parseTypes(parser, op, operands));
}

mlir::ParseResult parseResult(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  return mlir::failure(parser.parseOptionalAttrDict(op.attributes) || parser.parseArrowTypeList(op.types));
}

mlir::ParseResult parseConstant(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  mlir::Attribute value;
  return mlir::failure(parser.parseAttribute(value, "value", op.attributes) || parseResult(parser, op));
}

// `%a, %b -> result type`, where the op implies that the operands are of type !tfr.<name>.
mlir::ParseResult parseImplied(mlir::OpAsmParser& parser, mlir::OperationState& op, llvm::StringRef name) {
  Operands operands;
  return mlir::failure(parser.parseOperandList(operands) ||
                       parser.resolveOperands(operands, opaqueType(parser.getContext(), "tfr", name), op.operands) ||
                       parseResult(parser, op));
}

}  // namespace

void addTfrSyntax(SyntaxTable& table) {
  table["tfr.call"] = parseCall;
  table["tfr.constant"] = parseConstant;
  table["tfr.equal"] = [](auto& parser, auto& op) { return parseImplied(parser, op, "attr"); };
  table["tfr.func"] = parseFunction;
  table["tfr.get_element"] = parseGetElement;
  table["tfr.get_length"] = [](auto& parser, auto& op) { return parseImplied(parser, op, "tensor_list"); };
  table["tfr.return"] = parseTerminator;
  for (const char* name : {"tfr.get_element_type", "tfr.get_shape"}) {
    table[name] = [](auto& parser, auto& op) { return parseImplied(parser, op, "tensor"); };
  }
  for (const char* name : {"tfr.quant_act_range", "tfr.quant_qparam", "tfr.quant_raw_data", "tfr.quant_rescale",
                           "tfr.quant_scale_factor"}) {
    table[name] = parseParenthesized;
  }
}

}  // namespace assay::ir
