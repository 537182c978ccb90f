#include "harness/suite/lit/test.h"

#include <filesystem>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <re2/re2.h>
#include <unistd.h>

#include "harness/suite/lit/runner.h"
#include "interpreter/read/source.h"

namespace assay::lit {
namespace {

using Kind = Ending::Kind;

constexpr size_t kLongestDiagnostics = 8000;

Status statusOfEnding(Kind kind) {
  switch (kind) {
    case Kind::success:
      return Status::pass;
    case Kind::declined:
      return Status::skipped;
    case Kind::unsupported:
      return Status::unsupported;
    case Kind::limit:
      return Status::limit;
    case Kind::usage:
      return Status::invalid;
    case Kind::internal:
      return Status::crash;
    default:
      return Status::fail;
  }
}

// Whether `%name` in the word is more likely a value of the IR than a substitution.
bool holdsText(const std::string& program, const std::string& previous, const std::string& word) {
  static const RE2 kPatternFlag("^--?(?:D|implicit-check-not)", RE2::Latin1);
  if (program == "FileCheck") return RE2::PartialMatch(word, kPatternFlag) || previous.ends_with("-implicit-check-not");
  return program == "echo" || program == "printf" || program == "grep" || program == "sed" ||
         llvm::StringRef(word).contains(' ');
}

size_t programIndex(const Command& command) { return command.words.size() - programWords(command).size(); }

// In all but the program's name.
void substitute(Command& command, const Paths& paths) {
  std::vector<std::string>& words = command.words;
  const size_t program = programIndex(command);
  for (size_t i = 0; i < words.size(); ++i) {
    if (i != program)
      words[i] = paths.apply(words[i], i > program && holdsText(words[program], words[i - 1], words[i]));
  }
  for (Redirection& redirection : command.redirections) {
    if (redirection.target.find_first_of("*?") != std::string::npos)
      unsupported("a RUN line cannot redirect to or from a pattern");
    redirection.target = paths.apply(redirection.target, false);
  }
}

bool anyCommand(const Script& script, const RE2& pattern) {
  return llvm::any_of(script.commands, [&](const ScriptLine& line) { return RE2::PartialMatch(line.text, pattern); });
}

}  // namespace

Test::Test(const ir::Source& source, const CaseOptions& options)
    : source_(source), options_(options), scratch_(std::filesystem::absolute(concat(options.scratch, "/", getpid()))) {
  static const RE2 kChangesFolder(R"(\bcd\s)", RE2::Latin1);
  try {
    script_ = readScript(source, options.features);
  } catch (const Error& error) {
    fault_ = error;
  }
  readers_.idleCommands = script_.idleCommands;
  if (script_.commands.empty()) return;
  const bool namesLibrary = llvm::StringRef(source.text).contains("mlir_");
  const Paths paths(anyCommand(script_, kChangesFolder) ? std::filesystem::absolute(source.file).string() : source.file,
                    scratch_, namesLibrary ? runnerLibraries(options) : decltype(runnerLibraries(options))());
  for (const ScriptLine& command : script_.commands) {
    RunLine& line = lines.emplace_back(RunLine{command});
    try {
      if (!command.text.empty()) parse(line, paths);
      noteReaders(line);
    } catch (Error& error) {
      error.location = {source.file, command.line, 1};
      line.fault = error;
      readers_.idleCommands.push_back(command.text);
    }
  }
}

void Test::parse(RunLine& line, const Paths& paths) {
  line.pipelines = parseCommandLine(line.source.text);
  for (Pipeline& pipeline : line.pipelines) {
    for (Command& command : pipeline.commands) {
      // `--tool %python=...` is how a suite's own substitution for a program is given.
      std::string& program = command.words[programIndex(command)];
      if (isAvailable(program, options_)) continue;
      line.absent.push_back(program);
      program = line.absent.back() = paths.apply(program, false);
      if (isAvailable(program, options_)) line.absent.pop_back();
    }
  }
  for (Pipeline& pipeline : line.pipelines) {
    for (Command& command : pipeline.commands) {
      if (!command.variable.empty())
        unsupported("a RUN line cannot expand ", command.variable, "; single quotes keep it as it is written");
      substitute(command, paths);
      // A variable such as LD_PRELOAD would let a case run what --tool does not allow.
      if (const std::string variable = variableSetBy(command); !variable.empty() && line.absent.empty())
        unsupported("a RUN line cannot set ", variable, "; set it in assay's own environment, which tools inherit");
    }
  }
}

void Test::noteReaders(const RunLine& line) {
  const auto verifies = [](llvm::StringRef word) { return word.contains("-verify-diagnostics"); };
  bool isUnderstood = false;
  for (const Pipeline& pipeline : line.pipelines) {
    for (const Command& command : pipeline.commands) {
      const std::string& program = programWords(command)[0];
      const auto tool = options_.tools.find(program);
      if (llvm::any_of(command.words, verifies) ||
          (tool != options_.tools.end() && llvm::any_of(tool->second, verifies)))
        readers_.verifiesDiagnostics = true;
      if (program != "FileCheck") continue;
      const FileCheckCommand check = fileCheckOf(command);
      // Directives under %t were most likely copied there from this file.
      if (check.checkFile.starts_with(scratch_)) continue;
      isUnderstood = true;
      if (check.checkFile == source_.file || llvm::sys::fs::equivalent(check.checkFile, source_.file))
        std::ranges::copy(check.prefixes(), std::inserter(readers_.prefixes, readers_.prefixes.end()));
    }
  }
  if (!isUnderstood) readers_.idleCommands.push_back(line.source.text);
}

bool Test::run(CaseResult& result, const Hooks& hooks) const {
  static const RE2 kUsesScratch("%[/:{e]*[tT]", RE2::Latin1);
  try {
    if (fault_) throw Error(*fault_);
    verify(!lines.empty(), "the file has no RUN line before END.");
    result.line = lines[0].source.line;
    for (const RunLine& line : lines) {
      if (line.fault) throw Error(*line.fault);
    }
    for (const RunLine& line : lines) {
      if (line.absent.empty()) continue;
      result.status = Status::skipped;
      result.reason = concat("needs --tool ", line.absent.front(), "=COMMAND");
      return false;
    }
    const bool usesScratch = anyCommand(script_, kUsesScratch);
    const std::error_code code = usesScratch ? llvm::sys::fs::create_directories(scratch_) : std::error_code();
    if (code) throwError(ErrorKind::limit, {"cannot make the folder for %t: ", code.message()});
    const llvm::scope_exit cleanUp([&] {
      if (usesScratch) std::ignore = llvm::sys::fs::remove_directories(scratch_);
    });
    Ending ending = runOnce(result, hooks);
    for (int i = 0; i < script_.retries && ending.kind != Kind::success && ending.isProgramsOwn(); ++i)
      ending = runOnce(result, hooks);
    result.status = statusOfEnding(ending.kind);
    result.reason = ending.reason;
    if (result.status == Status::fail) result.setFinding({.kind = FindingKind::failedRunLine});
    return ending.kind != Kind::success && ending.isProgramsOwn();
  } catch (Error& error) {
    if (error.location.file != source_.file) {
      if (!error.location.file.empty()) error.message = concat(error.location.file, ": ", error.message);
      error.location = {source_.file, result.line, 1};
    }
    recordError(error, result);
    return false;
  }
}

Ending Test::runOnce(CaseResult& result, const Hooks& hooks) const {
  Shell shell(options_, scratch_, hooks);
  const RunLine* current = nullptr;
  const RunLine* firstUnasked = nullptr;
  Ending ending;
  for (const RunLine& line : lines) {
    current = &line;
    result.line = line.source.line;
    if (!shell.unasked()) firstUnasked = &line;
    ending = shell.run(line.pipelines);
    if (ending.kind != Kind::success) break;
  }
  if (const std::optional<Ending> unasked = shell.unasked(); unasked && ending.kind < unasked->kind) {
    ending = *unasked;
    current = firstUnasked;
  }
  result.detail.clear();
  if (ending.kind == Kind::success || ending.kind == Kind::declined) return ending;
  result.line = current->source.line;
  result.detail = concat(source_.file, ":", result.line, ": error: RUN: ", current->source.text, "\n", ending.reason,
                         "\n", shell.diagnostics.substr(0, kLongestDiagnostics));
  const RE2 place("(?m)^" + RE2::QuoteMeta(source_.file) + R"(:(\d+):\d+: error)");
  RE2::PartialMatch(shell.diagnostics, place, &result.line);
  return ending;
}

}  // namespace assay::lit
