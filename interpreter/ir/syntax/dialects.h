// The custom syntax of dialects that MLIR does not ship. Their ops stay unregistered and their types and attributes
// opaque; a parser builds the operands, attributes and regions that the op has in generic form.
//
// Parsers run inside MLIR's frames, so they report through the parser and never throw.
#pragma once

#include <string>

#include <llvm/ADT/StringMap.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/OpImplementation.h>

namespace assay::ir {

using OpParser = mlir::ParseResult (*)(mlir::OpAsmParser& parser, mlir::OperationState& op);

// By the op's full name.
using SyntaxTable = llvm::StringMap<OpParser>;

void addHloSyntax(SyntaxTable& table);
void addIreeSyntax(SyntaxTable& table);
void addSdySyntax(SyntaxTable& table);
void addTfDeviceSyntax(SyntaxTable& table);
void addTfExecutorSyntax(SyntaxTable& table);
void addTflSyntax(SyntaxTable& table);
void addTfrSyntax(SyntaxTable& table);

// Makes the upstream dialects, and those with an entry in the table, load when a program first names them.
void registerDialects(mlir::DialectRegistry& registry);
void registerUpstreamDialects(mlir::DialectRegistry& registry);

// !dialect.name<members> and #dialect.body, as the parser makes them.
mlir::Type opaqueType(mlir::MLIRContext* context, llvm::StringRef dialect, llvm::StringRef name,
                      llvm::ArrayRef<mlir::Type> members = {});
mlir::Attribute opaqueAttribute(mlir::MLIRContext* context, llvm::StringRef dialect, llvm::StringRef body);

// Ends the region's block with an op without operands, unless it ends with one of that name.
void ensureTerminator(mlir::Region& region, llvm::StringRef name, mlir::Location location);

// `%a, %b : type, type`, or nothing, and attributes: the form of most terminators.
mlir::ParseResult parseTerminator(mlir::OpAsmParser& parser, mlir::OperationState& op);

// What follows the opening parenthesis of one of IREE's `check` ops.
mlir::ParseResult parseIreeCheck(mlir::OpAsmParser& parser, mlir::OperationState& op);

}  // namespace assay::ir
