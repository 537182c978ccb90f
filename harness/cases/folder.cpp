// Cases that are a folder: program.mlir, case.json and .npy files.
#include <cmath>

#include <llvm/Support/FileSystem.h>
#include <nlohmann/json.hpp>

#include "harness/cases/expectation.h"
#include "harness/cases/kinds.h"
#include "harness/inputs/entry.h"
#include "interpreter/ir/model.h"
#include "interpreter/value/file.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

Tensors readNumbered(const std::string& stem) {
  Tensors tensors;
  const auto path = [&](size_t number) { return concat(stem, "_", number, ".npy"); };
  while (llvm::sys::fs::exists(path(tensors.size()))) tensors.push_back(readNpy(path(tensors.size())));
  if (llvm::sys::fs::exists(path(tensors.size() + 1))) {
    throw Error(ErrorKind::invalid, "the file is missing, though the next one is there", {path(tensors.size())});
  }
  return tensors;
}

// Returns the name of the entry.
std::string readSettings(const std::string& path, Expectation& expectation, CaseResult& result) {
  try {
    const auto settings = nlohmann::json::parse(readFile(path));
    expectation.tolerance = {settings.value("rtol", 0.0), settings.value("atol", 0.0)};
    if (expectation.tolerance.rtol < 0 || expectation.tolerance.atol < 0) {
      throw Error(ErrorKind::invalid, "rtol and atol must not be negative", {path});
    }
    if (settings.value("error", false)) expectation.error = "";
    result.recordedWith = settings.value("recorded_with", "");
    return settings.value("entry", "");
  } catch (const nlohmann::json::exception& error) {
    throw Error(ErrorKind::invalid, concat("not a case's settings in UTF-8 JSON: ", error.what()), {path});
  }
}

void runFolder(const std::string& folder, const CaseOptions& options, CaseResult& result) {
  Expectation expectation;
  const std::string entryName = readSettings(folder + "/case.json", expectation, result);
  const std::string path = folder + "/program.mlir";
  std::optional<ir::Module> module = options.backend ? std::nullopt : ir::loadModel(path);
  if (!module) module.emplace(ir::Source{path, readFile(path)});
  const ir::Function entry = findEntry(*module, entryName);
  expectation.inputs = readNumbered(folder + "/input");
  expectation.outputs = readNumbered(folder + "/output");
  result.line = entry.location().line;
  if (!expectation.error && expectation.outputs.empty() && !entry.resultTypes().empty()) {
    throw Error(ErrorKind::invalid, "the case has no output_0.npy and expects no error", {folder});
  }
  judge(entry, std::move(expectation), options, result);
}

}  // namespace

Case folderCase(const std::string& folder, const CaseOptions& options) {
  return {folder, folder, 0, [folder, &options](CaseResult& result) { runFolder(folder, options, result); }};
}

}  // namespace assay
