// The parts of a case's id: `path`, then perhaps `::@name` or `::module`, `~DIGEST` and `::diff`.
#pragma once

#include <string>
#include <string_view>

namespace assay::reports {

// The one spelling of a path in ids: from the working folder, or from the root if the two share no other folder.
std::string idPath(const std::string& path);

// The id without its digest, which the namesakes in a file share.
std::string stemOf(std::string_view id);

// Empty if the id has none.
std::string digestIn(std::string_view id);

}  // namespace assay::reports
