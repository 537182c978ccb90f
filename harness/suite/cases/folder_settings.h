// A case folder's case.json.
#pragma once

#include <optional>
#include <string>

#include "checkers/tensors.h"

namespace assay {

struct FolderSettings {
  std::string entry;
  std::string recordedWith;
  Tolerance tolerance;
  std::optional<std::string> error;  // that the run must raise: a part of its message
};

// A key that is unknown or repeated is an error, since it would otherwise check nothing.
FolderSettings readFolderSettings(const std::string& path);

}  // namespace assay
