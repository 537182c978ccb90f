// Where an op came from, as its `loc` tells: a line of Python or of any other source, or else the name of its tensor.
#pragma once

#include "interpreter/ir/op.h"
#include "interpreter/value/error.h"

namespace mlir {
class Location;
}

namespace assay::ir {

// What a finding about an op, or about a function's result, should add to its location. Mostly none.
std::vector<Note> originNotes(Op op);
std::vector<Note> resultNotes(Function function, size_t position);

// The name of the tensor that the op gives, or of the node that it was. Empty if it has none.
std::string tensorName(Op op);

// The innermost line that a location names in any other file, or else its name. Unknown if it has neither.
mlir::Location originIn(mlir::Location location);

// A place in the text that was read, which keeps the origin in `written`.
mlir::Location withOrigin(mlir::Location place, mlir::Location written);

// That place again.
mlir::Location withoutOrigin(mlir::Location location);

}  // namespace assay::ir
