// The custom syntax of the Shardy ops that JAX prints.
#include "interpreter/ir/syntax/form.h"

namespace assay::ir {
namespace {

using mlir::ParseResult;
using Parser = mlir::OpAsmParser;
using State = mlir::OperationState;

// Any token that a mesh or a sharding has between its brackets.
bool skipItem(Parser& parser) {
  std::string text;
  llvm::StringRef word;
  mlir::StringAttr symbol;
  llvm::APInt number;
  return !parser.parseOptionalComma() || !parser.parseOptionalEqual() || !parser.parseOptionalColon() ||
         !parser.parseOptionalQuestion() || !parser.parseOptionalString(&text) || !parser.parseOptionalKeyword(&word) ||
         !parser.parseOptionalSymbolName(symbol) || parser.parseOptionalInteger(number).has_value();
}

// An attribute that is written from its opening bracket on. In full it is #sdy<`before`...`after`>.
ParseResult stripped(Parser& parser, State& op, llvm::StringRef name, llvm::StringRef before,
                     llvm::StringRef after = "") {
  const char* const first = parser.getCurrentLocation().getPointer();
  const char* last = nullptr;
  int64_t depth = 0;
  do {
    last = parser.getCurrentLocation().getPointer();
    if (!parser.parseOptionalLess() || !parser.parseOptionalLSquare() || !parser.parseOptionalLBrace() ||
        !parser.parseOptionalLParen()) {
      ++depth;
    } else if (depth > 0 && (!parser.parseOptionalGreater() || !parser.parseOptionalRSquare() ||
                             !parser.parseOptionalRBrace() || !parser.parseOptionalRParen())) {
      --depth;
    } else if (depth == 0 || !skipItem(parser)) {
      return parser.emitError(parser.getCurrentLocation(), "needs its ") << name << " in brackets";
    }
  } while (depth > 0);
  const llvm::StringRef text(first, last + 1 - first);
  op.addAttribute(name, opaqueAttribute(parser.getContext(), "sdy", (before + text + after).str()));
  return mlir::success();
}

// `@name = <["x"=2]>`
ParseResult mesh(Parser& parser, State& op) {
  mlir::StringAttr name;
  return mlir::failure(parser.parseSymbolName(name, "sym_name", op.attributes) || parser.parseEqual() ||
                       stripped(parser, op, "mesh", "mesh") || parser.parseOptionalAttrDict(op.attributes));
}

// `%x <@mesh, [{"x"}, {}]> : type`
ParseResult withSharding(Parser& parser, State& op) {
  return Form(parser, op).operands().then([&] { return stripped(parser, op, "sharding", "sharding"); }).sharedType();
}

// `%x group_id=0 : type`
ParseResult shardingGroup(Parser& parser, State& op) {
  Form form(parser, op);
  return form.then([&] { return form.readOperand(); }).integer("group_id", "group_id").sharedType(0);
}

// `(%x) in_shardings=[...] out_shardings=[...] manual_axes={...} (%shard: type) {...} : (type) -> type`
ParseResult manualComputation(Parser& parser, State& op) {
  const auto named = [&](llvm::StringRef name, llvm::StringRef before, llvm::StringRef after) -> ParseResult {
    return mlir::failure(parser.parseKeyword(name) || parser.parseEqual() || stripped(parser, op, name, before, after));
  };
  const auto rest = [&] {
    llvm::SmallVector<Parser::Argument> arguments;
    return mlir::failure(named("in_shardings", "sharding_per_value<", ">") ||
                         named("out_shardings", "sharding_per_value<", ">") ||
                         named("manual_axes", "manual_axes", "") ||
                         parser.parseArgumentList(arguments, Parser::Delimiter::Paren, /*allowType=*/true) ||
                         parser.parseRegion(*op.addRegion(), arguments));
  };
  return Form(parser, op).enclosedOperands().then(rest).functionType();
}

}  // namespace

void addSdySyntax(SyntaxTable& table) {
  table["sdy.manual_computation"] = manualComputation;
  table["sdy.mesh"] = mesh;
  table["sdy.reshard"] = withSharding;
  table["sdy.return"] = parseTerminator;
  table["sdy.sharding_constraint"] = withSharding;
  table["sdy.sharding_group"] = shardingGroup;
}

}  // namespace assay::ir
