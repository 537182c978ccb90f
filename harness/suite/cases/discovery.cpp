#include "harness/suite/cases/discovery.h"

#include <algorithm>
#include <deque>
#include <fstream>
#include <set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <re2/re2.h>

#include "harness/engines/models.h"
#include "interpreter/value/error.h"
#include "reports/ids.h"

namespace assay {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t kBytesLookedAt = 1 << 16;
constexpr const char* kProgram = "program.mlir";

using Names = std::vector<std::string>;

Names namesIn(const std::string& folder, std::error_code& code) {
  Names names;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end; entry.increment(code))
    names.emplace_back(llvm::sys::path::filename(entry->path()));
  std::ranges::sort(names);
  return names;
}

// program.mlir if it is there, since the others may be where it came from. Else each program.SUFFIX.
Names programsAmong(Names names) {
  if (llvm::is_contained(names, kProgram)) return {kProgram};
  std::erase_if(names, [](llvm::StringRef name) {
    return !name.consume_front("program.") || name.empty() || !llvm::all_of(name, llvm::isAlnum);
  });
  return names;
}

// A folder that lost its case.json but has values is still a case, and a broken one.
bool isCaseFolder(const Names& names) {
  const auto has = [&](llvm::StringRef start, llvm::StringRef end = "") {
    return std::ranges::any_of(names, [&](llvm::StringRef name) {
      return end.empty() ? name.equals_insensitive(start)
                         : name.starts_with_insensitive(start) && name.ends_with_insensitive(end);
    });
  };
  return has("case.json") || ((has(kProgram) || !programsAmong(names).empty()) &&
                              (has("output", ".npy") || has("outputs.npz") || has("outputs.safetensors") ||
                               has("case", ".json") || has("case.json", "txt")));
}

bool isProgram(llvm::StringRef name) {
  return name.ends_with_insensitive(".mlir") || name.ends_with_insensitive(".mlirbc");
}

// As a.mlr and a.mlir.txt are. What an editor or a merge leaves beside a test is none.
bool isNearlyProgram(llvm::StringRef name) {
  const std::string suffix = llvm::sys::path::extension(name).lower();
  return suffix.empty() || suffix == ".txt" || suffix == ".test" ||
         (!suffix.ends_with('~') && llvm::StringRef(suffix).edit_distance(".mlir") <= 2 && suffix.size() > 3);
}

bool startsLikeTest(const std::string& path, bool checksCount = true) {
  static const RE2 kTest(R"((?m)^(?:\xEF\xBB\xBF)?\s*// *RUN:|[{,] *assay\.(?:expect|error)\b)", RE2::Latin1);
  static const RE2 kCheck(R"((?m)^[^/\n]*\bcheck\.expect_)", RE2::Latin1);
  std::string start(kBytesLookedAt, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return RE2::PartialMatch(start, kTest) || (checksCount && RE2::PartialMatch(start, kCheck));
}

bool belongsToTool(llvm::StringRef name) {
  return name == ".git" || name == ".hg" || name == ".svn" || name == ".jj" || name.starts_with("._");
}

class Walk {
 public:
  void visitRoot(const std::string& path) {
    fs::file_status status;
    if (const std::error_code code = fs::status(path, status)) refuse(path, code);
    if (!fs::is_directory(status)) return add(path);
    const size_t before = found_.size();
    visitFolder(path, status, false);
    if (found_.size() == before && isSavedModel(path)) add(path);
  }

  // Links and hidden folders come last, so that a folder that is reached twice keeps its own name.
  std::vector<TestPath> finish() {
    for (const bool isHidden : {false, true}) {
      for (std::deque<std::string>& later = isHidden ? hidden_ : linked_; !later.empty(); later.pop_front()) {
        if (fs::file_status status; !fs::status(later.front(), status)) visitFolder(later.front(), status, isHidden);
      }
    }
    std::ranges::stable_sort(found_, {}, [](const TestPath& test) { return std::tie(test.name, test.hiddenBecause); });
    found_.erase(std::ranges::unique(found_, {}, &TestPath::name).begin(), found_.end());
    return std::move(found_);
  }

 private:
  [[noreturn]] static void refuse(const std::string& path, std::error_code code) {
    throw Error(ErrorKind::invalid, "cannot read: " + code.message(), {path});
  }

  void add(const std::string& path, std::string hiddenBecause = "") {
    found_.push_back({path, reports::idPath(path), std::move(hiddenBecause)});
  }

  // Naming a path asks the file system about each folder above it, so a file takes its name from its folder's.
  void addFile(const std::string& path, const std::string& name) {
    const std::string folder = path.substr(0, path.size() - name.size());
    const auto [known, isNew] = folderNames_.try_emplace(folder);
    if (isNew) {
      const std::string id = reports::idPath(path);
      known->second = id.substr(0, id.size() - name.size());
    }
    found_.push_back({path, known->second + name, ""});
  }

  void addHidden(const std::string& path) { add(path, "a name in its path starts with a dot"); }

  void visitFolder(const std::string& path, const fs::file_status& status, bool isHidden) {
    if (!folders_.insert(status.getUniqueID()).second) return;
    std::error_code code;
    const Names names = namesIn(path, code);
    if (code && !isHidden) refuse(path, code);
    const Names programs = programsAmong(names);
    const bool isCase = isCaseFolder(names);
    if (isCase) isHidden ? addHidden(path) : add(path);
    for (const std::string& name : names) {
      const std::string entry = concat(path, path.ends_with('/') ? "" : "/", name);
      if (belongsToTool(name) || name.ends_with(".npy")) continue;
      // The folder's own case runs the checks in its program.
      if (isCase && llvm::is_contained(programs, name) && !startsLikeTest(entry, false)) continue;
      if (isCase && (name.starts_with("before.") || name.starts_with("after.")) && !startsLikeTest(entry)) continue;
      visitEntry(entry, name, isHidden);
    }
  }

  void visitEntry(const std::string& path, const std::string& name, bool isInHidden) {
    const bool isHidden = isInHidden || name.starts_with('.');
    fs::file_status status;
    if (fs::status(path, status)) {
      if (isProgram(name) && !isHidden) add(path);  // a broken link, which reading it will report
    } else if (fs::is_directory(status)) {
      if (isHidden || fs::is_symlink_file(path)) return (isHidden ? hidden_ : linked_).push_back(path);
      visitFolder(path, status, false);
    } else if (!fs::is_regular_file(status)) {
      return;
    } else if (isProgram(name)) {
      if (!isHidden) return addFile(path, name);
      if (startsLikeTest(path)) addHidden(path);
    } else if (!isHidden && isNearlyProgram(name) && startsLikeTest(path)) {
      add(path, "its name does not end in .mlir");
    }
  }

  std::vector<TestPath> found_;
  llvm::StringMap<std::string> folderNames_;  // by their paths; each is empty or ends in a slash
  std::set<fs::UniqueID> folders_;
  std::deque<std::string> linked_;
  std::deque<std::string> hidden_;
};

}  // namespace

std::string programOf(const std::string& path) {
  if (!fs::is_directory(path)) return path;
  std::error_code code;
  const Names names = namesIn(path, code);
  const Names programs = programsAmong(names);
  if (isSavedModel(path) && (programs.empty() || !isCaseFolder(names))) return path;
  return concat(path, "/", programs.size() == 1 ? programs[0] : kProgram);
}

void refuseSeveralPrograms(const std::string& folder) {
  std::error_code code;
  if (const Names programs = programsAmong(namesIn(folder, code)); programs.size() > 1)
    throw Error(ErrorKind::invalid, "the case has several programs: " + llvm::join(programs, ", "), {folder});
}

std::vector<TestPath> findTests(const std::vector<std::string>& roots) {
  Walk walk;
  for (std::string root : roots) {
    while (root.size() > 1 && root.ends_with('/')) root.pop_back();
    walk.visitRoot(root);
  }
  return walk.finish();
}

std::vector<std::string> discover(const std::vector<std::string>& roots) {
  std::vector<std::string> paths;
  for (TestPath& test : findTests(roots)) {
    if (test.hiddenBecause.empty()) paths.push_back(std::move(test.path));
  }
  return paths;
}

}  // namespace assay
