#include "checkers/file_check.h"

#include <deque>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/FileCheck/FileCheck.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

#include "checkers/memory_file.h"
#include "interpreter/read/lines.h"
#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

using Kind = FileCheckVerdict::Kind;
using Request = llvm::FileCheckRequest;

constexpr std::array<std::pair<std::string_view, bool Request::*>, 7> kSwitches{{
    {"allow-deprecated-dag-overlap", &Request::AllowDeprecatedDagOverlap},
    {"allow-empty", &Request::AllowEmptyInput},
    {"allow-unused-prefixes", &Request::AllowUnusedPrefixes},
    {"enable-var-scope", &Request::EnableVarScope},
    {"ignore-case", &Request::IgnoreCase},
    {"match-full-lines", &Request::MatchFullLines},
    {"strict-whitespace", &Request::NoCanonicalizeWhiteSpace},
}};
constexpr std::array<std::string_view, 9> kTakeValues{
    "D",          "check-prefix",       "check-prefixes",    "comment-prefixes",
    "dump-input", "dump-input-context", "dump-input-filter", "implicit-check-not",
    "input-file"};
// These and the dump-input flags change only how a failure is shown.
constexpr std::array<std::string_view, 3> kCosmetic{"color", "v", "vv"};

const auto* findSwitch(std::string_view name) {
  return std::ranges::find(kSwitches, name, &decltype(kSwitches)::value_type::first);
}

Request requestOf(const FileCheckCommand& command) {
  Request request;
  for (const auto& [name, value] : command.flags) {
    if (name == "check-prefix") request.CheckPrefixes.emplace_back(value);
    if (name == "check-prefixes") llvm::append_range(request.CheckPrefixes, llvm::split(value, ','));
    if (name == "comment-prefixes") llvm::append_range(request.CommentPrefixes, llvm::split(value, ','));
    if (name == "implicit-check-not") request.ImplicitCheckNot.emplace_back(value);
    if (name == "D") request.GlobalDefines.emplace_back(value);
    if (const auto* found = findSwitch(name); found != kSwitches.end()) {
      request.*found->second = value != "0" && !llvm::StringRef(value).equals_insensitive("false");
    }
  }
  return request;
}

void verifyValue(llvm::StringRef name, llvm::StringRef value) {
  const auto isAmong = [&](std::initializer_list<llvm::StringRef> values) { return llvm::is_contained(values, value); };
  unsigned number = 0;
  const bool fits = name == "D"                   ? value.contains('=') && !value.starts_with("=")
                    : name == "dump-input"        ? isAmong({"always", "fail", "never"})
                    : name == "dump-input-filter" ? isAmong({"all", "annotation-full", "annotation", "error"})
                    : name == "dump-input-context"
                        ? !value.getAsInteger(0, number)
                        : llvm::is_contained(kTakeValues, std::string_view(name)) ||
                              isAmong({"", "1", "true", "True", "TRUE", "0", "false", "False", "FALSE"});
  verify(fits, "FileCheck's flag -", name.str(), " cannot take ", quoted(value));
}

std::string inputNameOf(const FileCheckCommand& command) {
  std::string file = "-";
  for (const auto& [name, value] : command.flags) {
    if (name == "input-file") file = value;
  }
  return file;
}

// FileCheck would take a prefix inside a string constant of the program for a directive.
std::string directivesOf(const FileCheckCommand& command) {
  const std::string file = readFile(command.checkFile);
  const std::vector<std::string> prefixes = command.prefixes();
  std::string text;
  for (const llvm::StringRef line : llvm::split(file, '\n')) {
    const std::string code = ir::blankStrings(line.drop_back(ir::commentOf(line).size()));
    size_t end = code.size();
    for (const std::string& prefix : prefixes) end = std::min(end, code.find(prefix));
    text.append(code, 0, end).append(line.substr(end)).push_back('\n');
  }
  return text;
}

Kind check(const FileCheckCommand& command, std::string_view input) {
  const std::string inputName = inputNameOf(command) == "-" ? "<stdin>" : inputNameOf(command);
  const Request request = requestOf(command);
  llvm::FileCheck checker(request);
  if (!checker.ValidateCheckPrefixes()) return Kind::illFormed;
  llvm::SourceMgr sources;
  std::deque<llvm::SmallString<0>> buffers;
  const auto load = [&](std::string_view text, const std::string& name) {
    const llvm::StringRef canonical =
        checker.CanonicalizeFile(*llvm::MemoryBuffer::getMemBuffer(text, name, false), buffers.emplace_back());
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(canonical, name), {});
    return canonical;
  };
  if (checker.readCheckFile(sources, load(directivesOf(command), command.checkFile))) return Kind::illFormed;
  if (input.empty() && !request.AllowEmptyInput) {
    llvm::errs() << "FileCheck: error: " << inputName << " is empty\n";
    return Kind::emptyInput;
  }
  return checker.checkInput(sources, load(input, inputName)) ? Kind::matches : Kind::differs;
}

}  // namespace

FileCheckCommand::FileCheckCommand(const std::vector<std::string>& arguments) {
  bool takesFlags = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const llvm::StringRef argument = arguments[i];
    if (argument == "--" && std::exchange(takesFlags, false)) continue;
    if (argument == "-" || argument.starts_with("@")) unsupported("FileCheck cannot take ", quoted(argument), " here");
    if (!takesFlags || !argument.starts_with("-")) {
      verify(checkFile.empty(), "FileCheck takes one file of directives, got a second: ", arguments[i]);
      checkFile = argument;
      continue;
    }
    llvm::StringRef flag = argument.drop_front(argument.starts_with("--") ? 2 : 1);
    const bool isDefinition = flag.consume_front("D");
    auto [name, value] = isDefinition ? std::pair(llvm::StringRef("D"), flag) : flag.split('=');
    if (llvm::is_contained(kTakeValues, std::string_view(name))) {
      if (!isDefinition && !flag.contains('=')) {
        verify(i + 1 < arguments.size(), "FileCheck's flag ", arguments[i], " needs a value");
        value = arguments[++i];
      }
    } else {
      verify(findSwitch(name) != kSwitches.end() || llvm::is_contained(kCosmetic, std::string_view(name)),
             "FileCheck has no flag ", arguments[i]);
    }
    verifyValue(name, value);
    flags.emplace_back(name, value);
  }
  verify(!checkFile.empty(), "FileCheck needs a file of directives");
}

std::vector<std::string> FileCheckCommand::prefixes() const {
  const std::vector<llvm::StringRef> given = requestOf(*this).CheckPrefixes;
  return given.empty() ? std::vector<std::string>{"CHECK"} : std::vector<std::string>(given.begin(), given.end());
}

std::string FileCheckCommand::input(std::string piped) const {
  const std::string file = inputNameOf(*this);
  return file == "-" ? std::move(piped) : readFile(file);
}

FileCheckVerdict runFileCheck(const FileCheckCommand& command, std::string_view input) {
  // The library writes some of its diagnostics straight to standard error. A file that has stayed empty serves
  // again, unless a fork shares it.
  static std::unique_ptr<MemoryFile> spare;
  static pid_t owner = 0;
  std::unique_ptr<MemoryFile> diagnostics = std::move(spare);
  if (const pid_t self = getpid(); std::exchange(owner, self) != self || diagnostics == nullptr)
    diagnostics = std::make_unique<MemoryFile>();
  const int saved = dup(STDERR_FILENO);
  dup2(diagnostics->descriptor(), STDERR_FILENO);
  const llvm::scope_exit restore([saved] {
    dup2(saved, STDERR_FILENO);
    close(saved);
  });
  const Kind kind = check(command, input);
  if (kind != Kind::matches) return {kind, diagnostics->contents()};
  spare = std::move(diagnostics);
  return {kind};
}

}  // namespace assay
