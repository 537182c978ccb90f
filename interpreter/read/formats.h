// What a source's first bytes tell, for callers that treat a program as text.
#pragma once

#include "interpreter/read/source.h"

namespace assay::ir {

// Whether it is in a format that we read and that has no lines, comments or markers.
bool isBinary(const Source& source);

// Whether MLIR's own tools could read it: text or bytecode.
bool isMlir(const Source& source);

}  // namespace assay::ir
