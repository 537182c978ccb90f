// A script of the `transform` dialect tells a pass what to do, and is no part of the program beside it.
#pragma once

#include <string>

namespace assay::ir {

// Puts blanks in the place of each script that is in custom syntax, which only that dialect's parser reads.
void blankTransformScripts(std::string& text);

}  // namespace assay::ir
