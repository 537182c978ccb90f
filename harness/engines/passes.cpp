#include "harness/engines/passes.h"

#include <algorithm>
#include <cmath>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/engines/tool.h"
#include "harness/suite/lit/commands.h"

namespace assay {
namespace {

constexpr size_t kLongestDiagnostics = 4000;

}  // namespace

std::string runPass(std::vector<std::string> words, std::string_view input, double seconds) {
  const std::optional<std::string> program = findProgram(words[0]);
  verify(program.has_value(), "there is no program ", words[0]);
  auto [code, fault, output, diagnostics] =
      runTool(*program, words, input, {.seconds = static_cast<unsigned>(std::ceil(std::min(seconds, 1e9)))});
  if (code == 0) return std::move(output);
  const std::string name = llvm::sys::path::filename(words[0]).str();
  const std::string errors = llvm::StringRef(diagnostics).trim().take_front(kLongestDiagnostics).str();
  if (code == lit::kExitSkip) unsupported(errors.empty() ? name + " cannot do this" : errors);
  if (fault.find("timed out") != std::string::npos)
    throwError(ErrorKind::limit, {name, " exceeds the limit of ", seconds, " seconds (--timeout)"});
  invalid(name, code < 0 ? " crashed: " + fault : concat(" exited with ", code), errors.empty() ? "" : "\n", errors);
}

std::vector<std::string> dumpsIn(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code code;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, code, false), end; !code && entry != end;
       entry.increment(code)) {
    const llvm::StringRef extension = llvm::sys::path::extension(entry->path());
    if (extension == ".mlir" || extension == ".mlirbc") paths.push_back(entry->path());
  }
  if (code) throw Error(ErrorKind::invalid, "cannot list the folder: " + code.message(), {folder});
  if (paths.empty()) throw Error(ErrorKind::invalid, "the folder has no .mlir or .mlirbc file", {folder});
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    const int order = llvm::sys::path::filename(a).compare_numeric(llvm::sys::path::filename(b));
    return order != 0 ? order < 0 : a < b;
  });
  return paths;
}

}  // namespace assay
