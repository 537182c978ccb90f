// Reads a text that is mostly weights in the time and memory that the weights alone take: its large hex constants go
// straight into tensors, and MLIR parses the rest.
#pragma once

#include "interpreter/ir/module.h"

namespace assay::ir {

struct LiftedText {
  std::string text;  // with a resource in the place of each constant, and every op on its line and column
  Tensors constants;
};

// The pages of a mapped text are given back to the system as they are read.
LiftedText liftConstants(std::string_view text, bool isMapped);

// Gives the module's resources their data. False if one stood where MLIR does not look, as in a dialect's attribute.
bool attachConstants(const Module& module, const Tensors& constants);

}  // namespace assay::ir
