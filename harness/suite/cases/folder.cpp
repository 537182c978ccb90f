// Cases that are a folder: program.mlir, case.json and .npy files.
#include <cmath>

#include <llvm/Support/FileSystem.h>
#include <nlohmann/json.hpp>

#include "harness/inputs/entry.h"
#include "harness/suite/cases/expectation.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/read/load.h"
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

nlohmann::json parseSettings(const std::string& text) {
  verify(text.find('\0') == std::string::npos, "the file is not UTF-8 text; save it as UTF-8");
  try {
    nlohmann::json settings = nlohmann::json::parse(text);
    verify(settings.is_object(), "a case's settings must be a JSON object");
    return settings;
  } catch (const nlohmann::json::exception& error) {
    invalid("not JSON: ", std::string_view(llvm::StringRef(error.what()).split("] ").second));
  }
}

// Python's None, written as null, sets nothing.
template <class T>
T setting(const nlohmann::json& settings, const char* key, T fallback) {
  const auto found = settings.find(key);
  if (found == settings.end() || found->is_null()) return fallback;
  const std::string_view wanted = nlohmann::json(fallback).type_name();
  verify(found->type_name() == wanted, "\"", key, "\" must be a ", wanted);
  return found->get<T>();
}

// Returns the name of the entry.
std::string readSettings(const std::string& path, Expectation& expectation, CaseResult& result) try {
  const nlohmann::json settings = parseSettings(readFile(path));
  expectation.tolerance = {setting(settings, "rtol", 0.0), setting(settings, "atol", 0.0)};
  verify(expectation.tolerance.rtol >= 0 && expectation.tolerance.atol >= 0, "rtol and atol must not be negative");
  if (setting(settings, "error", false)) expectation.error = "";
  result.recordedWith = setting<std::string>(settings, "recorded_with", "");
  return setting<std::string>(settings, "entry", "");
} catch (Error& error) {
  error.location = {path};
  throw;
}

void runFolder(const std::string& folder, const CaseOptions& options, CaseResult& result) {
  Expectation expectation;
  const std::string entryName = readSettings(folder + "/case.json", expectation, result);
  const ir::Module module = ir::loadFile(folder + "/program.mlir");
  const ir::Function entry = findEntry(module, entryName);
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
