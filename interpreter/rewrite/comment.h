// Comments in the files that we write.
#pragma once

#include <string>
#include <string_view>

namespace assay::ir {

// Each line as a comment. A space goes into whatever would be read as a directive or as a separator of modules.
std::string commented(std::string_view text);

}  // namespace assay::ir
