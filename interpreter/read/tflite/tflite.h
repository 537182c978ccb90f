// Reads a TFLite model as the tfl ops that TensorFlow's importer gives for it.
#pragma once

#include "interpreter/read/reader.h"

namespace assay::ir {

inline bool isTflite(const Source& source) { return source.text.size() >= 8 && source.text.substr(4, 4) == "TFL3"; }

// The weights are views of one copy of the source.
OwnedModule readTflite(const Source& source, QuietContext& quiet);

// The weights are views of the source, which `owner` keeps alive. It must be writable, and aligned as malloc aligns.
OwnedModule viewTflite(const Source& source, std::shared_ptr<char> owner, QuietContext& quiet);

}  // namespace assay::ir
