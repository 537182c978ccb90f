// Keeps what a RUN line writes inside its case's scratch folder.
#pragma once

#include <string>

namespace assay {

// Ill-formed unless the path lies under the folder, or is /dev/null. An empty folder allows any path.
void verifyWritable(const std::string& path, const std::string& folder);

}  // namespace assay
