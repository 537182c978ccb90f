#include "harness/suite/cases/case.h"

#include <chrono>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include "harness/engines/models.h"
#include "harness/suite/cases/discovery.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

std::string digest(llvm::StringRef text) { return llvm::utohexstr(llvm::xxh3_64bits(text) >> 32, true, 8); }

}  // namespace

ir::Source openInCase(const std::string& path, const std::string& program, const CaseOptions& options) {
  if (!isTensorFlowModel(program)) return ir::openFile(program);
  if (isSavedModel(program) && !options.namedPaths.contains(path)) {
    throw Error(ErrorKind::unsupported,
                "loading a SavedModel runs its initializers, so name its folder on the command line", {path});
  }
  return openProgram(program);
}

ir::Source openCase(const std::string& path, const CaseOptions& options) {
  if (!llvm::sys::fs::is_directory(path)) return openInCase(path, path, options);
  refuseSeveralPrograms(path);
  return openInCase(path, programOf(path), options);
}

CaseFile::CaseFile(const std::string& path, const CaseOptions& options)
    : options_(options), source_(openCase(path, options)) {}

std::string CaseFile::unique(std::string id) {
  const int count = ++ids_[id];
  if (count > 1) id += concat("-", count);
  return id;
}

std::string CaseFile::idOf(ir::Function function) {
  const std::string id = concat(path(), "::@", function.symbol());
  // Only MLIR has several modules in a file, and a model's text would spell all its weights.
  const bool mayRecur = function.symbol() == "main" && ir::isMlir(source_);
  return !mayRecur && ++ids_[id] == 1 ? id : unique(id + "~" + digest(function.text()));
}

std::string CaseFile::idOf(const ir::Source& module) {
  std::string code;
  for (const llvm::StringRef line : llvm::split(module.text, '\n')) {
    if (!line.ltrim().starts_with("//")) code += line.trim();
  }
  return unique(concat(path(), "::module~", digest(code)));
}

void CaseFile::withModule(const ir::Source& source, const CaseSink& sink,
                          const std::function<void(const ir::Module&)>& visit) {
  try {
    options_.beforeLoad(source);
    visit(ir::load(source));
  } catch (const Error& error) {
    sink(failedCase(idOf(source), path(), error));
  }
}

void CaseFile::forEachModule(const CaseSink& sink,
                             const std::function<void(const ir::Source&, const ir::Module&)>& visit) {
  for (const ir::Source& part : ir::splitSource(source())) {
    withModule(part, sink, [&](const ir::Module& module) { visit(part, module); });
  }
}

Case failedCase(std::string id, std::string file, const Error& error) {
  return {std::move(id), std::move(file), 0, [error](CaseResult& result) { recordError(error, result); }};
}

Tensors runForCase(ir::Function entry, Tensors inputs, const RunOptions& options, CaseResult& result,
                   CallerMemory* memory) {
  Program program(builtinOps());
  const llvm::scope_exit noteOps([&] { addUsage(program.usage(), result.ops); });
  return program.run(entry, std::move(inputs), options, memory);
}

CaseResult runCase(const Case& testCase) {
  CaseResult result{testCase.id, testCase.file, testCase.line};
  const auto start = std::chrono::steady_clock::now();
  try {
    testCase.run(result);
  } catch (...) {
    recordError(currentError(), result);
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace assay
