#include "harness/suite/cases/discovery.h"

#include <algorithm>
#include <set>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "interpreter/value/error.h"

namespace assay {
namespace {

namespace fs = llvm::sys::fs;

// A folder that lost its case.json but has expected outputs is still a case, and a broken one.
bool isCaseFolder(const std::string& path) {
  return fs::exists(path + "/case.json") || (fs::exists(path + "/program.mlir") && fs::exists(path + "/output_0.npy"));
}

class Walk {
 public:
  void visit(const std::string& path, bool named) {
    const llvm::StringRef extension = llvm::sys::path::extension(path);
    const bool isProgram = extension.equals_insensitive(".mlir") || extension.equals_insensitive(".mlirbc");
    fs::file_status status;
    if (const std::error_code code = fs::status(path, status)) {
      if (named) refuse(path, code);
      if (isProgram) found.push_back(path);  // a broken link, which reading it will report
    } else if (!fs::is_directory(status)) {
      if (named || (isProgram && fs::is_regular_file(status))) found.push_back(path);
    } else if (folders_.insert(status.getUniqueID()).second) {
      visitFolder(path);
    }
  }

  std::vector<std::string> found;

 private:
  [[noreturn]] static void refuse(const std::string& path, std::error_code code) {
    throw Error(ErrorKind::invalid, "cannot read: " + code.message(), {path});
  }

  void visitFolder(const std::string& path) {
    if (isCaseFolder(path)) return found.push_back(path);
    std::error_code code;
    std::vector<std::string> entries;
    for (fs::directory_iterator entry(path, code), end; !code && entry != end; entry.increment(code)) {
      if (!llvm::sys::path::filename(entry->path()).starts_with(".")) entries.push_back(entry->path());
    }
    if (code) refuse(path, code);
    std::ranges::sort(entries);
    for (const std::string& entry : entries) visit(entry, false);
  }

  std::set<fs::UniqueID> folders_;
};

}  // namespace

std::string programOf(const std::string& path) { return fs::is_directory(path) ? path + "/program.mlir" : path; }

std::vector<std::string> discover(const std::vector<std::string>& roots) {
  Walk walk;
  for (std::string root : roots) {
    while (root.size() > 1 && root.ends_with('/')) root.pop_back();
    walk.visit(root, true);
  }
  std::ranges::sort(walk.found);
  walk.found.erase(std::unique(walk.found.begin(), walk.found.end()), walk.found.end());
  return std::move(walk.found);
}

}  // namespace assay
