// Cuts a file as -split-input-file does in MLIR's tools.
#pragma once

#include "interpreter/read/source.h"

namespace assay::ir {

inline constexpr std::string_view kSplitMarker = "// -----";

struct Split {
  std::vector<Source> parts;
  std::vector<int> nearMisses;  // the lines that have all but the marker's end
};

// The marker cuts wherever it stands, except in a string constant. The next part starts right after it.
Split splitAtMarker(const Source& whole, std::string_view marker);

}  // namespace assay::ir
