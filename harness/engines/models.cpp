#include "harness/engines/models.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>

#include "harness/engines/home.h"
#include "harness/engines/tool.h"
#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t kLongestDiagnostics = 4000;

}  // namespace

bool isTensorFlowModel(const std::string& path) {
  if (fs::is_directory(path)) return fs::exists(path + "/saved_model.pb") || fs::exists(path + "/saved_model.pbtxt");
  return (path.ends_with(".pb") || path.ends_with(".pbtxt")) && fs::exists(path);
}

std::string readProgram(const std::string& path) {
  if (!isTensorFlowModel(path)) return readFile(path);
  const std::string importer = homeFolder() + "/scripts/import";
  // It has no time limit, since its first run installs TensorFlow.
  ToolRun run = runTool(importer, {importer, "--", path}, "", {});
  if (run.code == 0) return std::move(run.output);
  const llvm::StringRef errors = llvm::StringRef(run.errors).trim().take_back(kLongestDiagnostics);
  const llvm::StringRef reason = errors.rsplit(": error: ").second;
  throw Error(ErrorKind::invalid,
              concat("scripts/import: ", run.code < 0 ? run.fault : (reason.empty() ? errors : reason).str()), {path});
}

}  // namespace assay
