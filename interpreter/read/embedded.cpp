#include "interpreter/read/embedded.h"

#include <map>

#include "interpreter/ir/bridge.h"
#include "interpreter/read/load.h"

namespace assay::ir {
namespace {

// A dialect, because that is how an MLIRContext carries data.
struct Embedded : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Embedded)
  explicit Embedded(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<Embedded>()) {}
  static llvm::StringLiteral getDialectNamespace() { return "assay_embedded"; }

  std::map<std::string, Module> modules;  // by their bytes
};

}  // namespace

const Module& embeddedModule(Op op, const std::string& name, const std::string& bytes) {
  auto& modules = unwrap(op)->getContext()->getOrLoadDialect<Embedded>()->modules;
  const auto found = modules.find(bytes);
  return found != modules.end() ? found->second : modules.emplace(bytes, load({name, bytes})).first->second;
}

}  // namespace assay::ir
