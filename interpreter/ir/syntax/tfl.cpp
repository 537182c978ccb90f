// The custom syntax of tfl: its binary ops and tfl.control_node.
#include <mlir/IR/Builders.h>

#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {
namespace {

using Operands = llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand, 2>;

// `%a, %b {attributes} : type`, or `(%a, %b) <{properties}> {attributes} : (types) -> type`.
mlir::ParseResult parseBinary(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  const llvm::SMLoc start = parser.getCurrentLocation();
  const bool typesDiffer = mlir::succeeded(parser.parseOptionalLParen());
  Operands operands;
  if (parser.parseOperandList(operands) || (typesDiffer && parser.parseRParen())) return mlir::failure();
  if (mlir::succeeded(parser.parseOptionalLess())) {
    mlir::DictionaryAttr properties;
    if (parser.parseAttribute(properties) || parser.parseGreater()) return mlir::failure();
    op.propertiesAttr = properties;
  }
  if (parser.parseOptionalAttrDict(op.attributes)) return mlir::failure();

  if (typesDiffer) {
    mlir::FunctionType type;
    if (parser.parseColonType(type)) return mlir::failure();
    op.addTypes(type.getResults());
    return parser.resolveOperands(operands, type.getInputs(), start, op.operands);
  }
  mlir::Type type;
  if (parser.parseColonType(type)) return mlir::failure();
  op.addTypes(type);
  return parser.resolveOperands(operands, type, op.operands);
}

// `(%control, ...) controls "op"(...) : ...`, or a region in place of the one op.
mlir::ParseResult parseControlNode(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  const mlir::Type control = opaqueType(parser.getContext(), "tfl", "control");
  Operands operands;
  if (parser.parseOperandList(operands, mlir::OpAsmParser::Delimiter::OptionalParen) ||
      parser.resolveOperands(operands, control, op.operands)) {
    return mlir::failure();
  }

  mlir::Region& body = *op.addRegion();
  if (mlir::succeeded(parser.parseOptionalKeyword("controls"))) {
    mlir::Block& block = body.emplaceBlock();
    mlir::Operation* controlled = parser.parseGenericOperation(&block, block.begin());
    if (controlled == nullptr) return mlir::failure();
    op.location = controlled->getLoc();
    mlir::OperationState yield(op.location, "tfl.yield");
    yield.addOperands(controlled->getResults());
    block.push_back(mlir::Operation::create(yield));
  } else if (parser.parseRegion(body)) {
    return mlir::failure();
  }
  ensureTerminator(body, "tfl.yield", op.location);
  op.addTypes(body.back().back().getOperandTypes());
  op.addTypes(control);
  return parser.parseOptionalAttrDict(op.attributes);
}

}  // namespace

void addTflSyntax(SyntaxTable& table) {
  for (const char* name : {"tfl.add", "tfl.div", "tfl.floor_div", "tfl.greater", "tfl.greater_equal", "tfl.less",
                           "tfl.less_equal", "tfl.logical_and", "tfl.logical_or", "tfl.mul", "tfl.not_equal", "tfl.pow",
                           "tfl.squared_difference", "tfl.sub"}) {
    table[name] = parseBinary;
  }
  table["tfl.control_node"] = parseControlNode;
}

}  // namespace assay::ir
