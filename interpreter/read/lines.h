// Tells the strings and comments of a line of MLIR from its code, without parsing it.
#pragma once

#include <string>
#include <string_view>

namespace assay::ir {

// The line with blanks for all that stands between double quotes, so that a position in one is a position in both.
std::string blankStrings(std::string_view line);

// From the first `//` outside a string to the line's end; empty if there is none.
std::string_view commentOf(std::string_view line);

}  // namespace assay::ir
