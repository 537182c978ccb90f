#include "harness/engines/commands.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "harness/engines/shell.h"
#include "harness/engines/tool.h"
#include "interpreter/value/cause.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

constexpr size_t kLongestDiagnostics = 4000;

std::string programOf(const std::vector<std::string>& words) {
  verify(!words.empty(), "the command is empty");
  const std::optional<std::string> program = findProgram(words[0]);
  verify(program.has_value(), "there is no executable program ", words[0]);
  return *program;
}

std::string nameOf(const std::vector<std::string>& words) { return llvm::sys::path::filename(words[0]).str(); }

ToolRun runInTime(const std::string& program, const std::vector<std::string>& words, std::string_view input,
                  const RunOptions& options) {
  ToolRun run = runTool(program, words, input, {.seconds = options.maxSeconds, .isCancelled = options.isCancelled});
  checkCancelled(options);
  if (run.wasStopped) {
    throwError(ErrorKind::limit, Cause::seconds,
               {nameOf(words), " exceeds the limit of ", options.maxSeconds, " seconds (--timeout)"});
  }
  return run;
}

}  // namespace

CommandPass::CommandPass(const std::string& command) : CommandPass(splitWords(command)) { name_ = command; }

CommandPass::CommandPass(std::vector<std::string> words)
    : words_(std::move(words)), name_(llvm::join(words_, " ")), program_(programOf(words_)) {}

std::string CommandPass::version(const RunOptions& options) const {
  const ToolRun run = runTool(program_, {words_[0], "--version"}, "", {.seconds = options.maxSeconds});
  for (const llvm::StringRef line : llvm::split(run.output, '\n')) {
    if (run.code == 0 && llvm::any_of(line, llvm::isDigit)) return line.trim().str();
  }
  return Pass::version(options);
}

std::string CommandPass::rewrite(std::string_view program, const RunOptions& options) {
  ToolRun run = runInTime(program_, words_, program, options);
  if (run.code == 0) return std::move(run.output);
  const std::string errors = llvm::StringRef(run.errors).trim().take_front(kLongestDiagnostics).str();
  if (run.code == kExitSkip) unsupported(errors.empty() ? nameOf(words_) + " cannot do this" : errors);
  const bool crashed = run.code < 0;
  throwError(ErrorKind::invalid, crashed ? Cause::crashed : Cause::unstated,
             {nameOf(words_), crashed ? " crashed: " + run.fault : concat(" exited with ", run.code),
              errors.empty() ? "" : "\n", errors});
}

Passes commandPasses(const std::vector<std::string>& commands) {
  Passes passes;
  for (const std::string& command : commands) passes.push_back(std::make_shared<CommandPass>(command));
  return passes;
}

Predicate commandPredicate(const std::string& command) {
  const std::vector<std::string> words = splitWords(command);
  return [words, program = programOf(words)](const std::string& caseText, const RunOptions& options) {
    llvm::SmallString<128> path;
    const std::error_code code = llvm::sys::fs::createTemporaryFile("assay-reduce", "mlir", path);
    verify(!code, "cannot make a temporary file: ", code.message());
    const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove(path); });
    std::vector<std::string> withFile = words;
    writeFile(withFile.emplace_back(path), caseText);
    return runInTime(program, withFile, "", options).code == 0;
  };
}

}  // namespace assay
