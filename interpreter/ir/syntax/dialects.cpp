#include "interpreter/ir/syntax/dialects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <mlir/IR/DialectImplementation.h>

#include "interpreter/ir/terms.h"

namespace assay::ir {
namespace {

const SyntaxTable& syntaxTable() {
  static const SyntaxTable table = [] {
    SyntaxTable all;
    addHloSyntax(all);
    addIreeSyntax(all);
    addSdySyntax(all);
    addTfDeviceSyntax(all);
    addTfExecutorSyntax(all);
    addTflSyntax(all);
    addTfrSyntax(all);
    return all;
  }();
  return table;
}

// The bounds of a tensor type have two spellings, which must not make two types of one.
std::string withShortBounds(llvm::StringRef spelling) {
  const std::vector<Term> terms = spelling.contains("bounds") ? termsOf(spelling) : std::vector<Term>();
  if (terms.size() != 2) return spelling.str();
  const std::optional<Terms> list =
      terms[0].text == "type_extensions" ? entryOf(terms[1].inside, "bounds") : std::nullopt;
  if (!list && terms[0].text != "bounds") return spelling.str();
  llvm::SmallVector<llvm::StringRef> bounds;
  for (const Terms bound : itemsOf(list ? list->front().inside : terms[1].inside)) bounds.push_back(textOf(bound));
  return "bounds<" + llvm::join(bounds, ", ") + ">";
}

bool holdsTypes(llvm::StringRef spelling) {
  static constexpr std::array kNames{"resource", "resourceref", "variant", "variantref", "future", "async_bundle"};
  return spelling.contains('<') && llvm::is_contained(kNames, spelling.split('<').first);
}

class SyntaxDialect : public mlir::Dialect {
 public:
  SyntaxDialect(llvm::StringRef name, mlir::MLIRContext* context, mlir::TypeID id) : Dialect(name, context, id) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  std::optional<ParseOpHook> getParseOperationHook(llvm::StringRef opName) const override {
    const auto found = syntaxTable().find(opName);
    return found == syntaxTable().end() ? std::nullopt : std::optional<ParseOpHook>(*found->second);
  }

  mlir::Attribute parseAttribute(mlir::DialectAsmParser& parser, mlir::Type type) const override {
    const llvm::StringRef written = parser.getFullSymbolSpec();
    const std::string spelling = getNamespace() == "stablehlo" ? withShortBounds(written) : written.str();
    return mlir::OpaqueAttr::get(mlir::StringAttr::get(getContext(), getNamespace()), spelling,
                                 type ? type : mlir::NoneType::get(getContext()));
  }

  // Subtypes are parsed and printed again, so that aliases and spacing do not make two types of one.
  mlir::Type parseType(mlir::DialectAsmParser& parser) const override {
    if (!holdsTypes(parser.getFullSymbolSpec())) return Dialect::parseType(parser);
    llvm::StringRef name;
    llvm::SmallVector<mlir::Type> subtypes;
    if (parser.parseKeyword(&name) || parser.parseLess() || parser.parseTypeList(subtypes) || parser.parseGreater()) {
      return {};
    }
    return opaqueType(getContext(), getNamespace(), name, subtypes);
  }
};

// The address of an entry identifies its dialect to MLIR.
const llvm::StringSet<>& syntaxDialects() {
  static const llvm::StringSet<> names = [] {
    llvm::StringSet<> all{"tf_type"};
    for (const llvm::StringRef op : syntaxTable().keys()) all.insert(op.split('.').first);
    return all;
  }();
  return names;
}

}  // namespace

void registerDialects(mlir::DialectRegistry& registry) {
  registerUpstreamDialects(registry);
  for (const auto& entry : syntaxDialects()) {
    const mlir::TypeID id = mlir::TypeID::getFromOpaquePointer(&entry);
    registry.insert(id, entry.first(), [id, name = entry.first()](mlir::MLIRContext* context) {
      return context->getOrLoadDialect(name, id, [&] { return std::make_unique<SyntaxDialect>(name, context, id); });
    });
  }
}

mlir::Type opaqueType(mlir::MLIRContext* context, llvm::StringRef dialect, llvm::StringRef name,
                      llvm::ArrayRef<mlir::Type> members) {
  std::string text = name.str();
  llvm::raw_string_ostream stream(text);
  if (!members.empty()) {
    llvm::interleaveComma(members, stream << '<');
    stream << '>';
  }
  return mlir::OpaqueType::get(mlir::StringAttr::get(context, dialect), text);
}

mlir::Attribute opaqueAttribute(mlir::MLIRContext* context, llvm::StringRef dialect, llvm::StringRef body) {
  return mlir::OpaqueAttr::get(mlir::StringAttr::get(context, dialect), body, mlir::NoneType::get(context));
}

void ensureTerminator(mlir::Region& region, llvm::StringRef name, mlir::Location location) {
  mlir::Block& block = region.empty() ? region.emplaceBlock() : region.back();
  if (block.empty() || block.back().getName().getStringRef() != name) {
    block.push_back(mlir::Operation::create(mlir::OperationState(location, name)));
  }
}

mlir::ParseResult parseTerminator(mlir::OpAsmParser& parser, mlir::OperationState& op) {
  llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand> operands;
  llvm::SmallVector<mlir::Type> types;
  const llvm::SMLoc place = parser.getCurrentLocation();
  return mlir::failure(parser.parseOperandList(operands) || parser.parseOptionalAttrDict(op.attributes) ||
                       (!operands.empty() && parser.parseColonTypeList(types)) ||
                       parser.parseOptionalAttrDict(op.attributes) ||
                       parser.resolveOperands(operands, types, place, op.operands));
}

}  // namespace assay::ir
