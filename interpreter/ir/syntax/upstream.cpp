// The dialects that MLIR ships. Only their own classes are included: those of their ops take minutes to compile.
#include <mlir/IR/Dialect.h>
#include <mlir/IR/DialectRegistry.h>
#include <mlir/IR/PatternMatch.h>

#include "interpreter/ir/syntax/dialects.h"

// These need the headers above.
#include <mlir/Dialect/Affine/IR/AffineOpsDialect.h.inc>
#include <mlir/Dialect/Arith/IR/ArithOpsDialect.h.inc>
#include <mlir/Dialect/Bufferization/IR/BufferizationOpsDialect.h.inc>
#include <mlir/Dialect/Complex/IR/ComplexOpsDialect.h.inc>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOpsDialect.h.inc>
#include <mlir/Dialect/Func/IR/FuncOpsDialect.h.inc>
#include <mlir/Dialect/Index/IR/IndexOpsDialect.h.inc>
#include <mlir/Dialect/Linalg/IR/LinalgOpsDialect.h.inc>
#include <mlir/Dialect/Math/IR/MathOpsDialect.h.inc>
#include <mlir/Dialect/MemRef/IR/MemRefOpsDialect.h.inc>
#include <mlir/Dialect/Quant/IR/QuantOpsDialect.h.inc>
#include <mlir/Dialect/SCF/IR/SCFOpsDialect.h.inc>
#include <mlir/Dialect/Shape/IR/ShapeOpsDialect.h.inc>
#include <mlir/Dialect/Tensor/IR/TensorOpsDialect.h.inc>
#include <mlir/Dialect/Tosa/IR/TosaOpsDialect.h.inc>
#include <mlir/Dialect/UB/IR/UBOpsDialect.h.inc>
#include <mlir/Dialect/Vector/IR/VectorDialect.h.inc>

namespace assay::ir {

void registerUpstreamDialects(mlir::DialectRegistry& registry) {
  registry
      .insert<mlir::affine::AffineDialect, mlir::arith::ArithDialect, mlir::bufferization::BufferizationDialect,
              mlir::cf::ControlFlowDialect, mlir::complex::ComplexDialect, mlir::func::FuncDialect,
              mlir::index::IndexDialect, mlir::linalg::LinalgDialect, mlir::math::MathDialect,
              mlir::memref::MemRefDialect, mlir::quant::QuantDialect, mlir::scf::SCFDialect, mlir::shape::ShapeDialect,
              mlir::tensor::TensorDialect, mlir::tosa::TosaDialect, mlir::ub::UBDialect, mlir::vector::VectorDialect>();
}

}  // namespace assay::ir
