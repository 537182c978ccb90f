#include "interpreter/ir/memory_effects.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "interpreter/ir/bridge.h"

namespace assay::ir {

bool mayWriteTo(Op op, Value memref) {
  auto declared = mlir::dyn_cast<mlir::MemoryEffectOpInterface>(unwrap(op));
  if (!declared) return true;
  llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
  declared.getEffects(effects);
  return llvm::any_of(effects, [&](const mlir::MemoryEffects::EffectInstance& effect) {
    const mlir::Value target = effect.getValue();
    return mlir::isa<mlir::MemoryEffects::Write>(effect.getEffect()) &&
           (!target || target.getAsOpaquePointer() == memref.impl());
  });
}

Op allocationScopeOf(Op op) { return Op(unwrap(op)->getParentWithTrait<mlir::OpTrait::AutomaticAllocationScope>()); }

int64_t memorySpaceOf(Value memref) {
  const mlir::Type type = mlir::Value::getFromOpaquePointer(memref.impl()).getType();
  const auto space = mlir::dyn_cast_or_null<mlir::IntegerAttr>(mlir::cast<mlir::BaseMemRefType>(type).getMemorySpace());
  return space ? static_cast<int64_t>(space.getValue().getLimitedValue(INT64_MAX)) : 0;
}

}  // namespace assay::ir
