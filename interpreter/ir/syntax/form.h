// Reads an op whose custom syntax is a row of clauses, written as a chain in the order of the text:
//
//   Form(parser, op).operands().integers("dims", "permutation").functionType()
//
// reads `%x, dims = [1, 0] {...} : (type) -> type`. After the first error the rest of the chain does nothing.
#pragma once

#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {

class Form {
 public:
  using Operand = mlir::OpAsmParser::UnresolvedOperand;

  Form(mlir::OpAsmParser& parser, mlir::OperationState& op)
      : parser_(parser), op_(op), builder_(parser.getBuilder()), dialect_(op.name.getDialectNamespace()) {}

  // Any step that the chain lacks. It returns a mlir::ParseResult.
  template <class Step>
  Form& then(Step step) {
    failed_ = failed_ || mlir::failed(step());
    return *this;
  }
  mlir::ParseResult done() const { return mlir::failure(failed_); }

  // `%a, %b`, or none.
  Form& operands();
  Form& enclosedOperands();
  void addOperands(llvm::ArrayRef<Operand> more) { operands_.append(more.begin(), more.end()); }
  size_t operandCount() const { return operands_.size(); }

  // A clause is `keyword = value`, after a comma unless nothing comes before it. With an empty keyword it is the
  // value alone. optional() lets the next clause be left out.
  Form& optional();
  template <class Step>
  Form& clause(llvm::StringRef keyword, Step readValue) {
    return opens(keyword) ? then(readValue) : *this;
  }
  Form& integer(llvm::StringRef keyword, llvm::StringRef name) { return value(keyword, name, builder_.getI64Type()); }
  Form& integers(llvm::StringRef keyword, llvm::StringRef name);
  Form& boolean(llvm::StringRef keyword, llvm::StringRef name) { return value(keyword, name, builder_.getI1Type()); }
  Form& string(llvm::StringRef keyword, llvm::StringRef name) { return value(keyword, name, builder_.getNoneType()); }
  // A literal of this type. The type is not written, so a colon after the literal starts the op's own types.
  Form& value(llvm::StringRef keyword, llvm::StringRef name, mlir::Type type);
  // One of the space-separated `cases`, which becomes #dialect<kind CASE>.
  Form& enumeration(llvm::StringRef keyword, llvm::StringRef name, llvm::StringRef kind, llvm::StringRef cases);

  // The attribute dictionary, which ends the clauses.
  Form& attributes();

  // These end the chain. Each reads the attribute dictionary, a colon and the types.
  mlir::ParseResult functionType();
  // One type for the operands and for each of `results` results, or a function type.
  mlir::ParseResult sharedType(size_t results = 1);
  // `type, type -> type, type`, the results perhaps in parentheses.
  mlir::ParseResult arrowTypes();
  // A function type, or a list of types from which `expand` makes one. It returns null if the list does not suit,
  // and `expected` then describes one that would.
  mlir::ParseResult abbreviatedType(llvm::StringRef expected,
                                    llvm::function_ref<mlir::FunctionType(mlir::TypeRange)> expand);
  // Ends the chain with types that the text implies.
  mlir::ParseResult resolve(mlir::TypeRange operandTypes, mlir::TypeRange resultTypes);

  // Pieces for steps.
  mlir::ParseResult readOperand() { return parser_.parseOperand(operands_.emplace_back()); }
  mlir::ParseResult readIntegers(llvm::SmallVectorImpl<int64_t>& values);
  mlir::ParseResult readEnumeration(mlir::Attribute& result, llvm::StringRef kind, llvm::StringRef cases);
  // array<i64: ...> in StableHLO and CHLO, a dense tensor in MHLO.
  mlir::Attribute listAttribute(llvm::ArrayRef<int64_t> values) const;
  mlir::Attribute dialectAttribute(llvm::StringRef body) const;

 private:
  bool opens(llvm::StringRef keyword);

  mlir::OpAsmParser& parser_;
  mlir::OperationState& op_;
  mlir::Builder& builder_;
  llvm::StringRef dialect_;
  llvm::SmallVector<Operand> operands_;
  bool failed_ = false;
  bool optional_ = false;
  bool needsComma_ = false;
  bool afterComma_ = false;  // a comma has been read, and what it leads to has not
};

}  // namespace assay::ir
