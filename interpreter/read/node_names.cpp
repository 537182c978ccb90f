#include "interpreter/read/node_names.h"

#include "interpreter/ir/bridge.h"

namespace assay::ir {
namespace {

// A name that ends in a colon tells the op's type, and what follows an @ tells its function.
llvm::StringRef nodeName(mlir::Location location) {
  if (const auto named = mlir::dyn_cast<mlir::NameLoc>(location))
    return named.getName().getValue().ends_with(":") ? "" : named.getName().getValue().split('@').first;
  if (const auto call = mlir::dyn_cast<mlir::CallSiteLoc>(location)) return nodeName(call.getCallee());
  if (const auto fused = mlir::dyn_cast<mlir::FusedLoc>(location)) {
    for (const mlir::Location part : fused.getLocations()) {
      if (const llvm::StringRef name = nodeName(part); !name.empty()) return name;
    }
  }
  return "";
}

}  // namespace

void shareByNodeName(mlir::Operation* op) {
  const auto shares = mlir::dyn_cast_if_present<mlir::BoolAttr>(unwrap(Op(op).attribute("use_node_name_sharing")));
  if (!shares || !shares.getValue()) return;
  const auto text = [&](const char* name) {
    const auto value = mlir::dyn_cast_if_present<mlir::StringAttr>(unwrap(Op(op).attribute(name)));
    return value ? value.getValue() : llvm::StringRef();
  };
  const llvm::StringRef name = text("name").empty() ? nodeName(op->getLoc()) : text("name");
  if (!text("shared_name").empty() || name.empty()) return;
  // An unregistered op has its properties in a dictionary of their own.
  if (const auto properties = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute())) {
    mlir::NamedAttrList others(properties);
    others.erase("shared_name");
    if (!op->isRegistered()) (void)op->setPropertiesFromAttribute(others.getDictionary(op->getContext()), nullptr);
  }
  op->setDiscardableAttr("shared_name", mlir::StringAttr::get(op->getContext(), name));
}

}  // namespace assay::ir
