// The custom syntax of tf_executor. Its ops take control operands after their data, and end with a control result.
#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {
namespace {

using mlir::failure;
using mlir::OpAsmParser;
using mlir::OperationState;
using mlir::ParseResult;
using Operands = llvm::SmallVector<OpAsmParser::UnresolvedOperand>;
using Types = llvm::SmallVector<mlir::Type>;

mlir::Type controlType(OpAsmParser& parser) { return opaqueType(parser.getContext(), "tf_executor", "control"); }

mlir::Type tokenType(OpAsmParser& parser) { return opaqueType(parser.getContext(), "tf_executor", "token"); }

mlir::Type scalarInteger(OpAsmParser& parser, unsigned bits) {
  return mlir::RankedTensorType::get({}, parser.getBuilder().getIntegerType(bits));
}

// Operands past the given types are control edges. Attributes close the op.
ParseResult finish(OpAsmParser& parser, OperationState& op, const Operands& operands, Types types) {
  if (types.size() < operands.size()) types.resize(operands.size(), controlType(parser));
  return failure(parser.resolveOperands(operands, types, parser.getNameLoc(), op.operands) ||
                 parser.parseOptionalAttrDict(op.attributes));
}

// After the colon stands the whole function type, or one data type from which `expand` gives the operand types and
// adds the data results.
ParseResult finishTyped(OpAsmParser& parser, OperationState& op, const Operands& operands,
                        llvm::function_ref<Types(mlir::Type)> expand) {
  mlir::Type type;
  if (parser.parseColonType(type)) return failure();
  if (const auto function = mlir::dyn_cast<mlir::FunctionType>(type)) {
    op.addTypes(function.getResults());
    return finish(parser, op, operands, Types(function.getInputs()));
  }
  const Types operandTypes = expand(type);
  op.addTypes(controlType(parser));
  return finish(parser, op, operands, operandTypes);
}

ParseResult parseGraph(OpAsmParser& parser, OperationState& op) {
  mlir::Region& body = *op.addRegion();
  if (parser.parseRegion(body)) return failure();
  ensureTerminator(body, "tf_executor.fetch", op.location);
  for (const mlir::Type type : body.back().back().getOperandTypes()) {
    if (type != controlType(parser)) op.addTypes(type);
  }
  return parser.parseOptionalAttrDict(op.attributes);
}

ParseResult parseIsland(OpAsmParser& parser, OperationState& op) {
  Operands controls;
  if (parser.parseOperandList(controls, OpAsmParser::Delimiter::OptionalParen)) return failure();
  mlir::Region& body = *op.addRegion();
  if (succeeded(parser.parseOptionalKeyword("wraps"))) {
    mlir::Block& block = body.emplaceBlock();
    mlir::Operation* wrapped = parser.parseGenericOperation(&block, block.begin());
    if (wrapped == nullptr) return failure();
    ensureTerminator(body, "tf_executor.yield", op.location);
    block.back().setOperands(wrapped->getResults());
  } else {
    if (parser.parseRegion(body)) return failure();
    ensureTerminator(body, "tf_executor.yield", op.location);
  }
  op.addTypes(body.back().back().getOperandTypes());
  op.addTypes(controlType(parser));
  return finish(parser, op, controls, {});
}

ParseResult parseSwitch(OpAsmParser& parser, OperationState& op) {
  Operands operands;
  return failure(parser.parseOperandList(operands) || finishTyped(parser, op, operands, [&](mlir::Type data) {
                   op.addTypes({data, data});
                   return Types{data, scalarInteger(parser, 1)};
                 }));
}

ParseResult parseSwitchN(OpAsmParser& parser, OperationState& op) {
  Operands operands;
  Operands controls;
  uint16_t count = 0;
  if (parser.parseOperandList(operands, 2) || parser.parseKeyword("of") || parser.parseInteger(count) ||
      parser.parseOperandList(controls, OpAsmParser::Delimiter::OptionalParen)) {
    return failure();
  }
  operands.append(controls);
  op.addAttribute("num_outs", parser.getBuilder().getI64IntegerAttr(count));
  return finishTyped(parser, op, operands, [&](mlir::Type data) {
    op.types.append(count, data);
    return Types{data, scalarInteger(parser, 32)};
  });
}

ParseResult parseMerge(OpAsmParser& parser, OperationState& op) {
  Operands operands;
  return failure(parser.parseOperandList(operands) || finishTyped(parser, op, operands, [&](mlir::Type data) {
                   op.addTypes({data, scalarInteger(parser, 32)});
                   return Types{data, data};
                 }));
}

ParseResult finishForwarding(OpAsmParser& parser, OperationState& op, const Operands& operands) {
  return finishTyped(parser, op, operands, [&](mlir::Type data) {
    op.addTypes(data);
    return Types{data};
  });
}

ParseResult parseForwarding(OpAsmParser& parser, OperationState& op) {
  Operands operands;
  return failure(parser.parseOperandList(operands) || finishForwarding(parser, op, operands));
}

ParseResult parseEnter(OpAsmParser& parser, OperationState& op) {
  Operands operands;
  std::string frame;
  int64_t parallelIterations = 10;
  if (parser.parseOperandList(operands) || parser.parseKeyword("frame") || parser.parseString(&frame) ||
      (succeeded(parser.parseOptionalKeyword("parallel_iterations")) && parser.parseInteger(parallelIterations))) {
    return failure();
  }
  mlir::Builder& builder = parser.getBuilder();
  op.addAttribute("frame_name", builder.getStringAttr(frame));
  op.addAttribute("parallel_iterations", builder.getI64IntegerAttr(parallelIterations));
  op.addAttribute("is_constant", builder.getBoolAttr(succeeded(parser.parseOptionalKeyword("constant"))));
  return finishForwarding(parser, op, operands);
}

ParseResult parseSource(OpAsmParser& parser, OperationState& op) {
  return finishTyped(parser, op, {}, [&](mlir::Type data) {
    op.addTypes({data, tokenType(parser)});
    return Types{};
  });
}

ParseResult parseSink(OpAsmParser& parser, OperationState& op) {
  Operands operands;
  Operands inputs;
  mlir::Type data;
  if (parser.parseOperandList(operands, 1, OpAsmParser::Delimiter::Square) || parser.parseOperandList(inputs) ||
      parser.parseColonType(data)) {
    return failure();
  }
  operands.append(inputs);
  return finish(parser, op, operands, {tokenType(parser), data});
}

ParseResult parseControlTrigger(OpAsmParser& parser, OperationState& op) {
  Operands controls;
  op.addTypes(controlType(parser));
  // TensorFlow prints nothing after a trigger without operands, so a value on the next line belongs to the next op.
  const std::string_view gap(parser.getNameLoc().getPointer(), parser.getCurrentLocation().getPointer());
  const bool endsLine = gap.find('\n') != std::string_view::npos;
  return failure((!endsLine && parser.parseOperandList(controls)) || finish(parser, op, controls, {}));
}

}  // namespace

void addTfExecutorSyntax(SyntaxTable& table) {
  table["tf_executor.ControlTrigger"] = parseControlTrigger;
  table["tf_executor.Enter"] = parseEnter;
  table["tf_executor.Exit"] = parseForwarding;
  table["tf_executor.LoopCond"] = parseForwarding;
  table["tf_executor.Merge"] = parseMerge;
  table["tf_executor.NextIteration.Sink"] = parseSink;
  table["tf_executor.NextIteration.Source"] = parseSource;
  table["tf_executor.Switch"] = parseSwitch;
  table["tf_executor._SwitchN"] = parseSwitchN;
  table["tf_executor.fetch"] = parseTerminator;
  table["tf_executor.graph"] = parseGraph;
  table["tf_executor.island"] = parseIsland;
  table["tf_executor.yield"] = parseTerminator;
}

}  // namespace assay::ir
