#include "harness/engines/home.h"

#include <filesystem>

#include <dlfcn.h>
#include <link.h>

namespace assay {
namespace {

namespace fs = std::filesystem;

// That of the shared library which holds this code, or else of the executable.
fs::path ownFolder() {
  static constexpr char kInside = 0;
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(&kInside, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool isLibrary = object != nullptr && *object->l_name != '\0';
  std::error_code ignored;
  return fs::weakly_canonical(isLibrary ? object->l_name : "/proc/self/exe", ignored).parent_path();
}

struct Places {
  fs::path home;
  fs::path programs;
};

// A Python module lies in the prefix, a program one folder down, and a library one or two.
Places findPlaces() {
  const fs::path folder = ownFolder();
  std::error_code ignored;
  if (!fs::exists(folder / "CMakeCache.txt", ignored)) {
    for (const fs::path& prefix : {folder, folder.parent_path(), folder.parent_path().parent_path()}) {
      if (fs::is_directory(prefix / "share/assay", ignored)) return {prefix / "share/assay", prefix / "bin"};
    }
  }
  return {folder.parent_path(), folder};
}

const Places& places() {
  static const Places kPlaces = findPlaces();
  return kPlaces;
}

}  // namespace

std::string homeFolder() { return places().home; }

std::string ownProgram(const std::string& name) { return places().programs / name; }

}  // namespace assay
