// Large constants that a reader keeps as resource blobs, whose bytes a run uses without a copy. Only files that include
// MLIR anyway include this.
#pragma once

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/OwningOpRef.h>

#include "interpreter/value/tensor.h"

namespace assay::ir {

// A blob of the tensor's elements, which the context keeps from now on.
mlir::AsmResourceBlob holdWeights(mlir::MLIRContext* context, const Tensor& elements);

// What holdWeights was given; no value for any other resource.
Tensor weightsOf(mlir::DenseResourceElementsAttr resource);

// Not every engine reads resources, so weights are printed as the dense constants that they stand for.
mlir::Attribute withDenseWeights(mlir::Attribute attribute);

// What to print for an op: itself, or if there are weights a copy in which they are dense.
class DenseCopy {
 public:
  explicit DenseCopy(mlir::Operation* op);
  // Of the op, or of one inside it.
  mlir::Operation* of(mlir::Operation* op) const { return copies_.lookupOrDefault(op); }

 private:
  mlir::IRMapping copies_;
  mlir::OwningOpRef<mlir::Operation*> scope_;
};

}  // namespace assay::ir
