#include "interpreter/ir/structured.h"

#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>

#include "interpreter/ir/bridge.h"

namespace assay::ir {

using mlir::linalg::LinalgOp;

bool isStructured(Op op) { return mlir::isa<LinalgOp>(unwrap(op)); }

bool hasReductionLoop(Op structured) { return mlir::cast<LinalgOp>(unwrap(structured)).getNumReductionLoops() > 0; }

bool hasImpliedBody(Op op) {
  return isStructured(op) && mlir::cast<LinalgOp>(unwrap(op)).getRegionBuilder() != nullptr;
}

bool mapsOverTensors(Op op) { return unwrap(op)->hasTrait<mlir::OpTrait::Elementwise>(); }

Structure::Structure(Op op) {
  verify(isStructured(op), "is not a structured op");
  auto structured = mlir::cast<LinalgOp>(unwrap(op));
  inputCount = structured.getNumDpsInputs();
  for (const mlir::Attribute map : structured.getIndexingMaps()) maps.emplace_back(wrap(map, "indexing_maps"));
  for (const mlir::utils::IteratorType kind : structured.getIteratorTypesArray())
    isReduction.push_back(kind == mlir::utils::IteratorType::reduction);
}

}  // namespace assay::ir
