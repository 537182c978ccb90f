// The one way to a module, from any format that we read. The format is told by the content.
#pragma once

#include "interpreter/ir/module.h"
#include "interpreter/read/source.h"

namespace assay::ir {

// Reads without verifying. Raises a located error, whose kind is `unsupported` for an unknown op's custom syntax.
Module load(const Source& source);

// The same, in little more memory than the file's weights take. `choosePart` may pick the part of a text that is read;
// it need not be shown the digits of large constants.
Module loadFile(const std::string& path, const std::function<Source(const Source&)>& choosePart = nullptr);

}  // namespace assay::ir
