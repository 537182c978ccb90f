#include "harness/engines/models.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/engines/home.h"
#include "harness/engines/tool.h"
#include "interpreter/value/error.h"

namespace assay {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t kLongestDiagnostics = 4000;
constexpr std::array kSavedModelFiles{"saved_model.pb", "saved_model.pbtxt"};

}  // namespace

bool isSavedModel(const std::string& path) {
  if (llvm::is_contained(kSavedModelFiles, llvm::sys::path::filename(path)) && fs::is_regular_file(path)) return true;
  return fs::is_directory(path) &&
         llvm::any_of(kSavedModelFiles, [&](const char* name) { return fs::is_regular_file(concat(path, "/", name)); });
}

bool isTensorFlowModel(const std::string& path) {
  return isSavedModel(path) || ((path.ends_with(".pb") || path.ends_with(".pbtxt")) && fs::is_regular_file(path));
}

ir::Source openProgram(const std::string& path) {
  if (!isTensorFlowModel(path)) return ir::openFile(path);
  const std::string importer = homeFolder() + "/scripts/import";
  // It has no time limit, since its first run installs TensorFlow.
  ToolRun run = runTool(importer, {importer, "--", path}, "", {});
  if (run.code == 0) return ir::sourceOf(path, std::move(run.output));
  const llvm::StringRef errors = llvm::StringRef(run.errors).trim().take_back(kLongestDiagnostics);
  const llvm::StringRef reason = errors.rsplit(": error: ").second;
  throw Error(ErrorKind::invalid,
              concat("scripts/import: ", run.code < 0 ? run.fault : (reason.empty() ? errors : reason).str()), {path});
}

}  // namespace assay
