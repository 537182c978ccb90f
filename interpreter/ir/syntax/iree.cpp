// The custom syntax of the IREE ops that its end-to-end tests use, and of the globals of `ml_program`.
#include <llvm/ADT/StringExtras.h>
#include <mlir/Interfaces/FunctionImplementation.h>

#include "interpreter/ir/syntax/form.h"

namespace assay::ir {
namespace {

using mlir::failure;
using mlir::ParseResult;
using Parser = mlir::OpAsmParser;
using State = mlir::OperationState;
using Operands = llvm::SmallVector<Parser::UnresolvedOperand>;
using Types = llvm::SmallVector<mlir::Type>;

bool sees(ParseResult optional) { return mlir::succeeded(optional); }

// IREE's functions are `func`'s with a few more features, so they are read as those.
void becomeFunc(State& op, llvm::StringRef name) {
  op.getContext()->getOrLoadDialect("func");
  op.name = mlir::OperationName(name, op.getContext());
}

ParseResult function(Parser& parser, State& op) {
  becomeFunc(op, "func.func");
  mlir::Builder& builder = parser.getBuilder();
  const auto makeType = [](mlir::Builder& types, auto arguments, auto results, auto /*variadic*/, auto& /*error*/) {
    return types.getFunctionType(arguments, results);
  };
  return mlir::function_interface_impl::parseFunctionOp(
      parser, op, /*allowVariadic=*/false, builder.getStringAttr("function_type"), makeType,
      builder.getStringAttr("arg_attrs"), builder.getStringAttr("res_attrs"));
}

ParseResult initializer(Parser& parser, State& op) {
  becomeFunc(op, "func.func");
  mlir::Builder& builder = parser.getBuilder();
  const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(op.location);
  op.addAttribute("sym_name", builder.getStringAttr("initializer." + llvm::Twine(place ? place.getLine() : 0)));
  op.addAttribute("sym_visibility", builder.getStringAttr("private"));
  op.addAttribute("function_type", mlir::TypeAttr::get(builder.getFunctionType({}, {})));
  op.addAttribute("util.initializer", builder.getUnitAttr());
  return failure(parser.parseOptionalAttrDictWithKeyword(op.attributes) || parser.parseRegion(*op.addRegion()));
}

ParseResult symbol(Parser& parser, State& op, llvm::StringRef name) {
  mlir::FlatSymbolRefAttr reference;
  return parser.parseAttribute(reference, parser.getBuilder().getNoneType(), name, op.attributes);
}

ParseResult call(Parser& parser, State& op) {
  becomeFunc(op, "func.call");
  return Form(parser, op).then([&] { return symbol(parser, op, "callee"); }).enclosedOperands().functionType();
}

// A value with its type, and after an arrow perhaps a more dynamic one.
ParseResult constant(Parser& parser, State& op) {
  mlir::TypedAttr value;
  if (parser.parseOptionalAttrDict(op.attributes) || parser.parseAttribute(value, "value", op.attributes))
    return failure();
  op.addTypes(value.getType());
  return failure((sees(parser.parseOptionalArrow()) && parser.parseType(op.types[0])) ||
                 parser.parseOptionalAttrDict(op.attributes));
}

ParseResult barrier(Parser& parser, State& op) {
  Types types;
  Form form(parser, op);
  form.attributes().operands().attributes().then([&] { return parser.parseOptionalColonTypeList(types); });
  return form.resolve(types, types);
}

// `private mutable @name`
ParseResult globalName(Parser& parser, State& op) {
  mlir::StringAttr name;
  std::ignore = mlir::impl::parseOptionalVisibilityKeyword(parser, op.attributes);
  if (sees(parser.parseOptionalKeyword("mutable"))) op.addAttribute("is_mutable", parser.getBuilder().getUnitAttr());
  return parser.parseSymbolName(name, "sym_name", op.attributes);
}

// `: type`, `= value` or both.
ParseResult utilGlobal(Parser& parser, State& op) {
  mlir::Type type;
  if (globalName(parser, op) || parser.parseOptionalAttrDict(op.attributes) ||
      (sees(parser.parseOptionalColon()) && parser.parseType(type)))
    return failure();
  if (!type || sees(parser.parseOptionalEqual())) {
    mlir::TypedAttr value;
    if ((!type && parser.parseEqual()) || parser.parseAttribute(value, "initial_value", op.attributes))
      return failure();
    if (!type) type = value.getType();
  }
  op.addAttribute("type", mlir::TypeAttr::get(type));
  return mlir::success();
}

ParseResult programGlobal(Parser& parser, State& op) {
  mlir::Attribute value;
  mlir::Type type;
  if (globalName(parser, op) ||
      (sees(parser.parseOptionalLParen()) &&
       (parser.parseAttribute(value, "value", op.attributes) || parser.parseRParen())) ||
      parser.parseColonType(type))
    return failure();
  op.addAttribute("type", mlir::TypeAttr::get(type));
  return parser.parseOptionalAttrDict(op.attributes);
}

ParseResult load(Parser& parser, State& op) {
  std::ignore = parser.parseOptionalKeyword("immutable");
  return failure(symbol(parser, op, "global") || parser.parseOptionalAttrDict(op.attributes) ||
                 parser.parseColonType(op.types.emplace_back()));
}

ParseResult utilStore(Parser& parser, State& op) {
  return Form(parser, op).operands().clause("", [&] { return symbol(parser, op, "global"); }).sharedType(0);
}

ParseResult programStore(Parser& parser, State& op) {
  Form form(parser, op);
  return form.then([&] { return failure(symbol(parser, op, "global") || parser.parseEqual()); })
      .operands()
      .sharedType(0);
}

ParseResult loadIndirect(Parser& parser, State& op) {
  std::ignore = parser.parseOptionalKeyword("immutable");
  return Form(parser, op).operands().arrowTypes();
}

// `%value, %pointer : type -> pointer type`
ParseResult storeIndirect(Parser& parser, State& op) {
  Types types(2);
  Form form(parser, op);
  form.operands().attributes().then(
      [&] { return failure(parser.parseColonType(types[0]) || parser.parseArrow() || parser.parseType(types[1])); });
  return form.resolve(types, {});
}

// `type{%size, ...}`, whose sizes become the op's next operands.
ParseResult sizedType(Parser& parser, mlir::Type& type, llvm::SmallVectorImpl<mlir::Value>& sizes) {
  if (parser.parseType(type)) return failure();
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  if (!shaped || shaped.hasStaticShape()) return mlir::success();
  Operands operands;
  return failure(parser.parseOperandList(operands, Parser::Delimiter::Braces) ||
                 parser.resolveOperands(operands, parser.getBuilder().getIndexType(), sizes));
}

// `%x : type{sizes}`, and after an arrow the result's if that is another. The operand of a splat is an element.
template <bool IsSplat>
ParseResult onTensor(Parser& parser, State& op) {
  Parser::UnresolvedOperand operand;
  mlir::Type type;
  llvm::SmallVector<mlir::Value> sizes;
  if (parser.parseOperand(operand) || parser.parseColon() || sizedType(parser, type, sizes)) return failure();
  op.addTypes(type);
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  if (parser.resolveOperand(operand, IsSplat && shaped ? shaped.getElementType() : type, op.operands)) return failure();
  op.addOperands(sizes);
  return failure((sees(parser.parseOptionalArrow()) && sizedType(parser, op.types[0], op.operands)) ||
                 parser.parseOptionalAttrDictWithKeyword(op.attributes));
}

ParseResult emptyTensor(Parser& parser, State& op) {
  return failure(parser.parseColon() || sizedType(parser, op.types.emplace_back(), op.operands));
}

// `[%workload] -> (type{sizes}, ...) {...}`, and perhaps a `count` region.
ParseResult dispatchRegion(Parser& parser, State& op) {
  Operands workload;
  llvm::SmallVector<Parser::Argument> arguments;
  Types counts;
  const auto result = [&] { return sizedType(parser, op.types.emplace_back(), op.operands); };
  if (parser.parseOperandList(workload, Parser::Delimiter::OptionalSquare) ||
      (sees(parser.parseOptionalArrow()) && parser.parseCommaSeparatedList(Parser::Delimiter::Paren, result)) ||
      parser.resolveOperands(workload, parser.getBuilder().getIndexType(), op.operands) ||
      parser.parseOptionalAttrDictWithKeyword(op.attributes) || parser.parseRegion(*op.addRegion()))
    return failure();
  mlir::Region& count = *op.addRegion();
  return failure(sees(parser.parseOptionalKeyword("count")) &&
                 (parser.parseArgumentList(arguments, Parser::Delimiter::Paren, /*allowType=*/true) ||
                  parser.parseArrowTypeList(counts) || parser.parseRegion(count, arguments)));
}

// `keyword(%a, %b : type, type)`, or nothing.
ParseResult operandGroup(Parser& parser, State& op, llvm::StringRef keyword) {
  Operands operands;
  Types types;
  return failure(sees(parser.parseOptionalKeyword(keyword)) &&
                 (parser.parseLParen() || parser.parseOperandList(operands) || parser.parseColonTypeList(types) ||
                  parser.parseRParen() || parser.resolveOperands(operands, types, parser.getNameLoc(), op.operands)));
}

// `name(value)`
ParseResult enclosed(Parser& parser, State& op, llvm::StringRef name, mlir::Type type) {
  mlir::Attribute value;
  return failure(parser.parseKeyword(name) || parser.parseLParen() ||
                 parser.parseAttribute(value, type, name, op.attributes) || parser.parseRParen());
}

ParseResult groupsAndRegion(Parser& parser, State& op) {
  return failure(operandGroup(parser, op, "ins") || operandGroup(parser, op, "outs") ||
                 operandGroup(parser, op, "index_base") || parser.parseRegion(*op.addRegion()) ||
                 (sees(parser.parseOptionalArrow()) && parser.parseTypeList(op.types)));
}

ParseResult alongDimension(Parser& parser, State& op) {
  return failure(parser.parseOptionalAttrDict(op.attributes) ||
                 enclosed(parser, op, "dimension", parser.getBuilder().getI64Type()) || groupsAndRegion(parser, op));
}

ParseResult scatter(Parser& parser, State& op) {
  return failure(Form(parser, op).attributes().integers("dimension_map", "dimension_map").done() ||
                 enclosed(parser, op, "unique_indices", parser.getBuilder().getI1Type()) ||
                 groupsAndRegion(parser, op));
}

}  // namespace

ParseResult parseIreeCheck(Parser& parser, State& op) {
  Operands operands(1);
  mlir::Attribute value;
  if (parser.parseOperand(operands[0])) return failure();
  while (sees(parser.parseOptionalComma())) {
    llvm::StringRef tolerance;
    if (sees(parser.parseOptionalKeyword(&tolerance, {"atol", "rtol"}))) {
      if (parser.parseAttribute(value, parser.getBuilder().getF32Type(), tolerance, op.attributes)) return failure();
    } else if (op.name.getStringRef().ends_with("_const") ? parser.parseAttribute(value, "value", op.attributes)
                                                          : parser.parseOperand(operands.emplace_back())) {
      return failure();
    }
  }
  // StableHLO has ops of these names too, for which the zeros are equal.
  if (op.name.getStringRef().starts_with("check.expect_eq"))
    op.addAttribute("iree.signed_zeros", parser.getBuilder().getUnitAttr());
  mlir::Type type;
  return failure(parser.parseRParen() || parser.parseOptionalAttrDict(op.attributes) || parser.parseColonType(type) ||
                 parser.resolveOperands(operands, type, op.operands));
}

void addIreeSyntax(SyntaxTable& table) {
  const auto add = [&](llvm::StringRef names, OpParser parser) {
    for (const llvm::StringRef name : llvm::split(names, ' ')) table[name] = parser;
  };
  add("check.expect_all_true check.expect_false check.expect_true", [](Parser& parser, State& op) -> ParseResult {
    return failure(parser.parseLParen() || parseIreeCheck(parser, op));
  });
  add("flow.dispatch.region", dispatchRegion);
  add("flow.return iree_linalg_ext.yield", parseTerminator);
  add("flow.tensor.bitcast flow.tensor.clone flow.tensor.reshape flow.tensor.tie_shape", onTensor<false>);
  add("flow.tensor.constant flow.tensor.dynamic_constant util.unfoldable_constant", constant);
  add("flow.tensor.empty", emptyTensor);
  add("flow.tensor.splat", onTensor<true>);
  add("iree_linalg_ext.arg_compare iree_linalg_ext.sort", alongDimension);
  add("iree_linalg_ext.scatter", scatter);
  add("ml_program.global", programGlobal);
  add("ml_program.global_load ml_program.global_load_const util.global.address util.global.load", load);
  add("ml_program.global_store", programStore);
  add("util.call", call);
  add("util.func", function);
  add("util.global", utilGlobal);
  add("util.global.load.indirect", loadIndirect);
  add("util.global.store", utilStore);
  add("util.global.store.indirect", storeIndirect);
  add("util.initializer", initializer);
  add("util.optimization_barrier", barrier);
  add("util.return", [](Parser& parser, State& op) {
    becomeFunc(op, "func.return");
    return parseTerminator(parser, op);
  });
}

}  // namespace assay::ir
