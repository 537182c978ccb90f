// Names what users give in place of MLIR, or leave in it by pasting, and the way out.
#pragma once

#include "interpreter/read/source.h"

namespace assay::ir {

// Passes text.
void refuseForeignFormat(const Source& source);

[[noreturn]] void refuseVersionedText(const Source& source);

// Empty unless the character at this place is one that comes with pasting.
std::string_view strayCharacterAt(const Source& source, int line, int column);

}  // namespace assay::ir
