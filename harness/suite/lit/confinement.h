// Keeps what a RUN line writes inside its case's scratch folder.
#pragma once

#include <string>

namespace assay {

// Whether the path, with its links followed, is the folder or lies under it.
bool isInside(const std::string& path, const std::string& folder);
void verifyInside(const std::string& path, const std::string& folder);

// As verifyInside, but /dev/null is allowed too, and an empty folder allows any path.
void verifyWritable(const std::string& path, const std::string& folder);

}  // namespace assay
