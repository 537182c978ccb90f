#include "interpreter/read/records.h"

#include "interpreter/ir/bridge.h"
#include "interpreter/ir/syntax/dialects.h"

namespace assay::ir {
namespace {

std::string fieldText(mlir::Attribute value) {
  if (const auto list = mlir::dyn_cast<mlir::DenseI64ArrayAttr>(value))
    return concat(std::span<const int64_t>(list.asArrayRef()));
  if (mlir::isa<mlir::BoolAttr, mlir::TypeAttr>(value)) return printed(value);
  return concat(wrap(value, "a field").as<int64_t>());
}

}  // namespace

mlir::Attribute takeRecord(mlir::NamedAttrList& fields, const Record& record, mlir::MLIRContext* context) {
  llvm::SmallVector<std::string> entries;
  for (llvm::StringRef name : llvm::split(record.fields, ' ')) {
    name.consume_back("[]");
    if (const mlir::Attribute value = fields.erase(name)) entries.push_back(concat(name, " = ", fieldText(value)));
  }
  return opaqueAttribute(context, record.dialect, concat(record.start, llvm::join(entries, ", "), ">"));
}

mlir::Attribute enumeration(mlir::MLIRContext* context, llvm::StringRef kind, llvm::StringRef name,
                            llvm::StringRef dialect) {
  return opaqueAttribute(context, dialect, concat(kind, " ", name));
}

}  // namespace assay::ir
