// Prints a module in generic form.
#pragma once

#include "interpreter/ir/module.h"

namespace mlir {
class Operation;
class OpPrintingFlags;
}  // namespace mlir

namespace assay::ir {

// As Module::print does, but an op that has an origin (origin.h) has it as its `loc`. This is for readers: a backend or
// a pass is promised a text without locations.
std::string printWithOrigins(const Module& module);

mlir::OpPrintingFlags printingFlags(mlir::Operation* root);

}  // namespace assay::ir
