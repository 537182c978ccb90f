// The custom syntax of tf_device.
#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {
namespace {

using mlir::failure;
using mlir::OpAsmParser;
using mlir::OperationState;
using mlir::ParseResult;
using Operands = llvm::SmallVector<OpAsmParser::UnresolvedOperand>;

// `[%a, %b] as %x: type` with an operand for each replica, or `%a as %x: type` with one for all.
struct ReplicateInput {
  Operands operands;
  OpAsmParser::Argument argument;
  bool packed = false;
};

ParseResult parseInput(OpAsmParser& parser, ReplicateInput& input) {
  if (parser.parseOperandList(input.operands, OpAsmParser::Delimiter::OptionalSquare)) return failure();
  input.packed = input.operands.empty();
  return failure((input.packed && parser.parseOperand(input.operands.emplace_back())) || parser.parseKeyword("as") ||
                 parser.parseArgument(input.argument, /*allowType=*/true));
}

// The packed inputs come last, wherever they are written. Each value that the body returns gives `n` results.
ParseResult parseReplicate(OpAsmParser& parser, OperationState& op) {
  llvm::SmallVector<ReplicateInput> inputs;
  if (parser.parseCommaSeparatedList(OpAsmParser::Delimiter::OptionalParen,
                                     [&] { return parseInput(parser, inputs.emplace_back()); }) ||
      parser.parseOptionalAttrDict(op.attributes)) {
    return failure();
  }
  const auto count = mlir::dyn_cast_or_null<mlir::IntegerAttr>(op.attributes.get("n"));
  const uint64_t replicas = count ? count.getValue().getLimitedValue() : 0;
  if (replicas < 1 || replicas > UINT16_MAX) {
    return parser.emitError(parser.getNameLoc(), "needs the number of replicas, from 1 to 65535, in the attribute 'n'");
  }

  std::array<int32_t, 2> segments{};
  llvm::SmallVector<OpAsmParser::Argument> arguments;
  for (const bool packed : {false, true}) {
    for (const ReplicateInput& input : inputs) {
      if (input.packed != packed) continue;
      if (!packed && input.operands.size() != replicas) {
        return parser.emitError(input.operands[0].location, "needs one operand for each replica");
      }
      if (parser.resolveOperands(input.operands, input.argument.type, op.operands)) return failure();
      arguments.push_back(input.argument);
      segments.at(packed ? 1 : 0) += static_cast<int32_t>(input.operands.size());
    }
  }
  op.attributes.set("operandSegmentSizes", parser.getBuilder().getDenseI32ArrayAttr(segments));

  mlir::Region& body = *op.addRegion();
  if (parser.parseRegion(body, arguments)) return failure();
  ensureTerminator(body, "tf_device.return", op.location);
  for (const mlir::Type type : body.back().back().getOperandTypes()) op.types.append(replicas, type);
  return mlir::success();
}

// `"key" "host" {attributes} : type`
ParseResult parseTransfer(OpAsmParser& parser, OperationState& op, llvm::StringRef hostName, mlir::Type& type) {
  for (const llvm::StringRef name : {llvm::StringRef("key"), hostName}) {
    std::string text;
    if (parser.parseString(&text)) return failure();
    op.addAttribute(name, parser.getBuilder().getStringAttr(text));
  }
  return failure(parser.parseOptionalAttrDict(op.attributes) || parser.parseColonType(type));
}

ParseResult parseSend(OpAsmParser& parser, OperationState& op) {
  OpAsmParser::UnresolvedOperand value;
  mlir::Type type;
  return failure(parser.parseOperand(value) || parseTransfer(parser, op, "dst_host", type) ||
                 parser.resolveOperand(value, type, op.operands));
}

ParseResult parseReceive(OpAsmParser& parser, OperationState& op) {
  return parseTransfer(parser, op, "src_host", op.types.emplace_back());
}

ParseResult parseRemoteRun(OpAsmParser& parser, OperationState& op) {
  std::string host;
  mlir::FlatSymbolRefAttr callee;
  Operands operands;
  mlir::FunctionType type;
  if (parser.parseString(&host) || parser.parseAttribute(callee, "callee", op.attributes) ||
      parser.parseOperandList(operands, OpAsmParser::Delimiter::Paren) || parser.parseOptionalAttrDict(op.attributes) ||
      parser.parseColonType(type)) {
    return failure();
  }
  op.addAttribute("host", parser.getBuilder().getStringAttr(host));
  op.addTypes(type.getResults());
  return parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), op.operands);
}

}  // namespace

void addTfDeviceSyntax(SyntaxTable& table) {
  table["tf_device.receive"] = parseReceive;
  table["tf_device.remote_run"] = parseRemoteRun;
  table["tf_device.replicate"] = parseReplicate;
  table["tf_device.return"] = parseTerminator;
  table["tf_device.send"] = parseSend;
}

}  // namespace assay::ir
