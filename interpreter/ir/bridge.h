// Between MLIR's classes and the views of them. Only files that include MLIR anyway include this.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/Operation.h>

#include "interpreter/ir/op.h"
#include "interpreter/ir/terms.h"

namespace assay::ir {

struct QuietContext;

// What the views remember about a module. It is a dialect because that is how an MLIRContext carries data.
struct ModuleData : mlir::Dialect {
  explicit ModuleData(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<ModuleData>()) {}
  static llvm::StringLiteral getDialectNamespace() { return "assay"; }
  static ModuleData& of(mlir::MLIRContext* context) { return *context->getOrLoadDialect<ModuleData>(); }

  Location locate(mlir::Location location) const;

  std::weak_ptr<QuietContext> owner;
  std::string file;
  int firstLine = 1;
  bool isText = true;
  std::unordered_map<const void*, Type> types;
  std::unordered_map<mlir::Operation*, llvm::StringMap<mlir::Operation*>> symbols;
  std::unordered_set<mlir::Operation*> verified;  // functions
  std::unordered_set<mlir::Operation*> exempt;    // modules that are never verified
  // By the dialect's attribute that they were read from.
  std::unordered_map<const void*, std::vector<Term>> terms;
  std::unordered_map<const void*, mlir::DictionaryAttr> records;
  std::unordered_map<const void*, Tensor> weights;  // by the address of their elements
};

inline mlir::Operation* unwrap(Op op) { return static_cast<mlir::Operation*>(op.impl()); }
inline mlir::Attribute unwrap(const Attribute& view) { return mlir::Attribute::getFromOpaquePointer(view.impl()); }
inline Attribute wrap(mlir::Attribute attribute, std::string_view name) {
  return {attribute.getAsOpaquePointer(), name};
}

template <class Printable>
std::string printed(const Printable& printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

// Replaces each of the op's attributes, the properties of an unregistered op too, by what `change` makes of it.
void changeAttributes(mlir::Operation* op, llvm::function_ref<mlir::Attribute(mlir::Attribute)> change);

const Type& decodeType(mlir::Type type);

// The types in a dialect's type such as !tf_type.resource<tensor<f32>>, if that is what its brackets hold.
std::optional<llvm::SmallVector<mlir::Type>> membersOf(mlir::OpaqueType type);

// From TensorFlow's name for it, as in DT_FLOAT or `halfref`, without affixes and in lower case.
std::optional<ElementType> tensorFlowElementType(std::string_view name);

// The value of a dense, sparse, dense_resource, array or tensor_proto attribute; absent for any other.
Tensor decodeElements(mlir::Attribute attribute);

// Dimensions such as "2x?x3" or "4, ?"; absent if malformed.
std::optional<Shape> parseDimensions(llvm::StringRef text, char separator);

// What lies between the first '<' and the last '>'.
inline llvm::StringRef angleBody(llvm::StringRef text) { return text.split('<').second.rsplit('>').first.trim(); }

}  // namespace assay::ir
