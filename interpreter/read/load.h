// The one way to a module, from any format that we read. The format is told by the content.
#pragma once

#include "interpreter/ir/module.h"
#include "interpreter/read/source.h"

namespace assay::ir {

// Reads without verifying. Raises a located error, whose kind is `unsupported` for an unknown op's custom syntax.
// A mapped source takes little more memory than its weights do. `choosePart` may pick the part of a text that is read;
// it need not be shown the digits of large constants.
Module load(const Source& source, const std::function<Source(const Source&)>& choosePart = nullptr);

inline Module loadFile(const std::string& path) { return load(openFile(path)); }

}  // namespace assay::ir
