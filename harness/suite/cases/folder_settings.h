// A case folder's case.json.
#pragma once

#include <optional>
#include <string>

#include "checkers/tensors.h"
#include "harness/diff/layers/dataset.h"

namespace assay {

// Of a case that compares two programs. Its paths start from its folder.
struct PairSettings {
  std::string before;
  std::string after;
  std::string samples;
  std::vector<std::string> domains;
  bool hasFiniteFloats = false;
  DatasetOptions dataset;
};

struct FolderSettings {
  std::string entry;
  std::string recordedWith;
  Tolerance tolerance;
  std::optional<std::string> error;  // that the run must raise: a part of its message
  std::optional<PairSettings> pair;
};

// A key that is unknown or repeated is an error, since it would otherwise check nothing.
FolderSettings readFolderSettings(const std::string& path);

// For a case that is not a pair.
std::string folderSettingsText(const FolderSettings& settings);

}  // namespace assay
