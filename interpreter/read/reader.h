// The readers of each format, and what they share. A new one is a file of its own and a row in load.cpp.
#pragma once

#include "interpreter/ir/context.h"
#include "interpreter/read/source.h"

namespace assay::ir {

OwnedModule readText(const Source& source, QuietContext& quiet);
OwnedModule readBytecode(const Source& source, QuietContext& quiet);
OwnedModule readExported(const Source& source, QuietContext& quiet);
OwnedModule readHlo(const Source& source, QuietContext& quiet);
OwnedModule readTflite(const Source& source, QuietContext& quiet);

// By the first bytes alone, so that a file that is cut short is still told.
bool isExported(const Source& source);
bool isTflite(const Source& source);

// A context whose locations are places in the source.
std::shared_ptr<QuietContext> contextFor(const Source& source, bool isText);

// Raises the error that MLIR has reported.
[[noreturn]] void raiseReadError(const Source& source, QuietContext& quiet);

// Puts a module around the ops, unless they are one.
OwnedModule asModule(mlir::Block& block, const Source& source, QuietContext& quiet);

}  // namespace assay::ir
