// Where an op came from: the line of Python, or of any other source, that its `loc` names.
#pragma once

#include "interpreter/ir/op.h"

namespace mlir {
class Location;
}

namespace assay::ir {

// Without a file if the op has none.
Location originOf(Op op);

// A place in the text that was read, which keeps the innermost line that `written` names in any other file.
mlir::Location withOrigin(mlir::Location place, mlir::Location written);

// The first of those again.
mlir::Location withoutOrigin(mlir::Location location);

}  // namespace assay::ir
