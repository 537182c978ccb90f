#include "harness/engines/tool.h"

#include <array>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include "checkers/memory_file.h"

namespace assay {

std::optional<std::string> findProgram(const std::string& name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  return path && llvm::sys::fs::can_execute(*path) ? std::optional(*path) : std::nullopt;
}

ToolRun runTool(const std::string& program, const std::vector<std::string>& words, std::string_view input,
                ToolOptions options) {
  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile err;
  const std::array paths{in.path(), out.path(), (options.mergesErrors ? out : err).path()};
  ToolRun run;
  run.code = llvm::sys::ExecuteAndWait(program, std::vector<llvm::StringRef>(words.begin(), words.end()), std::nullopt,
                                       {paths[0], paths[1], paths[2]}, options.seconds, 0, &run.fault);
  run.output = out.contents();
  run.errors = err.contents();
  return run;
}

}  // namespace assay
