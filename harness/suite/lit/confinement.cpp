#include "harness/suite/lit/confinement.h"

#include <filesystem>

#include "interpreter/value/error.h"

namespace assay {

bool isInside(const std::string& path, const std::string& folder) {
  const auto resolve = [](const std::string& name) {
    std::error_code code;
    return (std::filesystem::weakly_canonical(std::filesystem::absolute(name, code), code) / "").string();
  };
  const std::string root = resolve(folder);
  return !root.empty() && resolve(path).starts_with(root);
}

void verifyInside(const std::string& path, const std::string& folder) {
  verify(isInside(path, folder), "a RUN line can write only to %t, not to ", assay::quoted(path));
}

void verifyWritable(const std::string& path, const std::string& folder) {
  if (!folder.empty() && path != "/dev/null") verifyInside(path, folder);
}

}  // namespace assay
