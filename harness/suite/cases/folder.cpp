// Cases that are a folder: a program, case.json and its values.
#include <set>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/inputs/entry.h"
#include "harness/inputs/given.h"
#include "harness/inputs/tokens.h"
#include "harness/suite/cases/expectation.h"
#include "harness/suite/cases/folder_settings.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/read/load.h"
#include "interpreter/value/npy.h"

namespace assay {
namespace {

Tensors readNumbered(const std::string& stem, std::set<std::string>& read) {
  Tensors tensors;
  for (std::string path; llvm::sys::fs::exists(path = concat(stem, "_", tensors.size(), ".npy")); read.insert(path))
    tensors.push_back(readNpy(path));
  return tensors;
}

std::vector<std::string> archivesOf(const std::string& stem) {
  std::vector<std::string> paths{stem + ".npz", stem + ".safetensors"};
  std::erase_if(paths, [](const std::string& path) { return !llvm::sys::fs::exists(path); });
  return paths;
}

// A value behind a gap in the numbers, or under a misspelt name, would check nothing.
void refuseUnreadValues(const std::string& folder, const std::set<std::string>& read) {
  std::error_code code;
  for (llvm::sys::fs::directory_iterator entry(folder, code), end; !code && entry != end; entry.increment(code)) {
    const llvm::StringRef name = llvm::sys::path::filename(entry->path());
    if (!name.ends_with_insensitive(".npy") || name.starts_with(".") || read.contains(folder + "/" + name.str()))
      continue;
    throw Error(
        ErrorKind::invalid,
        "the case does not use this file; its values are input_N.npy and output_N.npy, numbered from 0 without a gap",
        {entry->path()});
  }
}

void runFolder(const std::string& folder, const CaseOptions& options, CaseResult& result) {
  const FolderSettings settings = readFolderSettings(folder + "/case.json");
  if (settings.pair) return runPair(folder, settings, options, result);
  Expectation expectation{.tolerance = settings.tolerance, .error = settings.error};
  result.recordedWith = settings.recordedWith;
  const ir::Module module = ir::load(openCase(folder, options));
  const ir::Function entry = findEntry(module, settings.entry);
  std::set<std::string> read;
  expectation.inputs = readNumbered(folder + "/input", read);
  expectation.outputs = readNumbered(folder + "/output", read);
  Tensors finalContents;
  for (size_t i = 0; i < entry.argumentTypes().size(); ++i) {
    const std::string path = concat(folder, "/argument_", i, ".npy");
    if (entry.argumentTypes()[i]->form != Type::Form::buffer || !llvm::sys::fs::exists(path)) continue;
    expectation.finalArguments.push_back(i);
    finalContents.push_back(readNpy(*read.insert(path).first));
  }
  refuseUnreadValues(folder, read);
  if (expectation.inputs.empty()) expectation.inputs = readInputs(archivesOf(folder + "/inputs"), entry);
  if (expectation.outputs.empty()) expectation.outputs = readResults(archivesOf(folder + "/outputs"), entry);
  result.line = entry.location().line;
  if (!expectation.error && expectation.outputs.empty() && !entry.resultTypes().empty()) {
    throw Error(ErrorKind::invalid, "the case has no output_0.npy and expects no error", {folder});
  }
  if (expectation.error && !expectation.outputs.empty())
    throw Error(ErrorKind::invalid, "the case expects an error, so its outputs would check nothing", {folder});
  expectation.outputs = withTokens(std::move(expectation.outputs), entry.resultTypes());
  std::ranges::move(finalContents, std::back_inserter(expectation.outputs));
  judge(entry, std::move(expectation), options, result);
}

}  // namespace

Case folderCase(const std::string& folder, const CaseOptions& options) {
  return {folder, folder, 0, [folder, &options](CaseResult& result) { runFolder(folder, options, result); }};
}

}  // namespace assay
