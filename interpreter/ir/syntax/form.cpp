#include "interpreter/ir/syntax/form.h"

#include <utility>

#include <llvm/ADT/StringExtras.h>

namespace assay::ir {

using mlir::ParseResult;

Form& Form::operands() {
  return then([&]() -> ParseResult {
    while (true) {
      Operand operand;
      const mlir::OptionalParseResult found = parser_.parseOptionalOperand(operand);
      if (!found.has_value()) return mlir::success();
      if (*found) return mlir::failure();
      operands_.push_back(operand);
      needsComma_ = true;
      afterComma_ = mlir::succeeded(parser_.parseOptionalComma());
      if (!afterComma_) return mlir::success();
    }
  });
}

Form& Form::enclosedOperands() {
  return then([&] { return parser_.parseOperandList(operands_, mlir::AsmParser::Delimiter::Paren); });
}

Form& Form::optional() {
  optional_ = true;
  return *this;
}

bool Form::opens(llvm::StringRef keyword) {
  const bool optional = std::exchange(optional_, false);
  if (failed_) return false;
  if (needsComma_ && !afterComma_) {
    if (optional && parser_.parseOptionalComma()) return false;
    if (!optional) then([&] { return parser_.parseComma(); });
    afterComma_ = true;
  }
  if (!keyword.empty()) {
    if (optional && parser_.parseOptionalKeyword(keyword)) return false;
    if (!optional) then([&] { return parser_.parseKeyword(keyword); });
    then([&] { return parser_.parseEqual(); });
  }
  needsComma_ = true;
  afterComma_ = false;
  return true;
}

Form& Form::integers(llvm::StringRef keyword, llvm::StringRef name) {
  return clause(keyword, [&] {
    llvm::SmallVector<int64_t> values;
    const ParseResult result = readIntegers(values);
    op_.addAttribute(name, listAttribute(values));
    return result;
  });
}

Form& Form::value(llvm::StringRef keyword, llvm::StringRef name, mlir::Type type) {
  return clause(keyword, [&] {
    mlir::Attribute attribute;
    return parser_.parseAttribute(attribute, type, name, op_.attributes);
  });
}

Form& Form::enumeration(llvm::StringRef keyword, llvm::StringRef name, llvm::StringRef kind, llvm::StringRef cases) {
  return clause(keyword, [&] {
    mlir::Attribute attribute;
    const ParseResult result = readEnumeration(attribute, kind, cases);
    if (attribute) op_.addAttribute(name, attribute);
    return result;
  });
}

Form& Form::attributes() {
  return then([&]() -> ParseResult {
    if (afterComma_) return parser_.emitError(parser_.getCurrentLocation(), "takes nothing more after the comma");
    return parser_.parseOptionalAttrDict(op_.attributes);
  });
}

ParseResult Form::functionType() {
  return abbreviatedType("a function type", [](mlir::TypeRange) { return mlir::FunctionType(); });
}

ParseResult Form::sharedType(size_t results) {
  return abbreviatedType("one type or a function type", [&](mlir::TypeRange types) {
    if (types.size() != 1) return mlir::FunctionType();
    return builder_.getFunctionType(llvm::SmallVector<mlir::Type>(operands_.size(), types[0]),
                                    llvm::SmallVector<mlir::Type>(results, types[0]));
  });
}

ParseResult Form::arrowTypes() {
  llvm::SmallVector<mlir::Type> operandTypes;
  llvm::SmallVector<mlir::Type> resultTypes;
  attributes().then([&]() -> ParseResult {
    if (parser_.parseColonTypeList(operandTypes) || parser_.parseArrow()) return mlir::failure();
    if (parser_.parseOptionalLParen()) return parser_.parseTypeList(resultTypes);
    return mlir::failure(parser_.parseTypeList(resultTypes) || parser_.parseRParen());
  });
  return resolve(operandTypes, resultTypes);
}

ParseResult Form::abbreviatedType(llvm::StringRef expected,
                                  llvm::function_ref<mlir::FunctionType(mlir::TypeRange)> expand) {
  if (attributes().done()) return mlir::failure();
  const llvm::SMLoc start = parser_.getCurrentLocation();
  llvm::SmallVector<mlir::Type> types;
  if (parser_.parseColonTypeList(types)) return mlir::failure();
  auto signature = types.size() == 1 ? mlir::dyn_cast<mlir::FunctionType>(types[0]) : nullptr;
  if (!signature) signature = expand(types);
  if (!signature) return parser_.emitError(start, "needs ") << expected << " here";
  return resolve(signature.getInputs(), signature.getResults());
}

ParseResult Form::resolve(mlir::TypeRange operandTypes, mlir::TypeRange resultTypes) {
  op_.addTypes(resultTypes);
  return then([&] { return parser_.resolveOperands(operands_, operandTypes, parser_.getNameLoc(), op_.operands); })
      .done();
}

ParseResult Form::readIntegers(llvm::SmallVectorImpl<int64_t>& values) {
  return parser_.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square,
                                         [&] { return parser_.parseInteger(values.emplace_back()); });
}

ParseResult Form::readEnumeration(mlir::Attribute& result, llvm::StringRef kind, llvm::StringRef cases) {
  const llvm::SMLoc start = parser_.getCurrentLocation();
  llvm::StringRef word;
  if (parser_.parseOptionalKeyword(&word) && *start.getPointer() == '#') return parser_.parseAttribute(result);
  if (!llvm::is_contained(llvm::split(cases, ' '), word)) return parser_.emitError(start, "needs one of: ") << cases;
  result = dialectAttribute((kind + " " + word).str());
  return mlir::success();
}

mlir::Attribute Form::listAttribute(llvm::ArrayRef<int64_t> values) const {
  if (dialect_ == "mhlo") return builder_.getI64TensorAttr(values);
  return builder_.getDenseI64ArrayAttr(values);
}

mlir::Attribute Form::dialectAttribute(llvm::StringRef body) const {
  return opaqueAttribute(builder_.getContext(), dialect_, body);
}

}  // namespace assay::ir
