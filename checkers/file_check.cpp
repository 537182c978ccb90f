#include "checkers/file_check.h"

#include <deque>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/FileCheck/FileCheck.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

#include "checkers/memory_file.h"
#include "interpreter/value/error.h"
#include "interpreter/value/file.h"

namespace assay {
namespace {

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
    if (name == "check-prefix" || name == "check-prefixes")
      llvm::append_range(request.CheckPrefixes, llvm::split(value, ','));
    if (name == "comment-prefixes") llvm::append_range(request.CommentPrefixes, llvm::split(value, ','));
    if (name == "implicit-check-not") request.ImplicitCheckNot.emplace_back(value);
    if (name == "D") request.GlobalDefines.emplace_back(value);
    if (const auto* found = findSwitch(name); found != kSwitches.end()) {
      request.*found->second = value != "0" && !llvm::StringRef(value).equals_insensitive("false");
    }
  }
  return request;
}

int check(const FileCheckCommand& command, std::string_view input, const std::string& inputName) {
  const Request request = requestOf(command);
  llvm::FileCheck checker(request);
  if (!checker.ValidateCheckPrefixes()) return 2;
  llvm::SourceMgr sources;
  std::deque<llvm::SmallString<0>> buffers;
  const auto load = [&](std::string_view text, const std::string& name) {
    const llvm::StringRef canonical =
        checker.CanonicalizeFile(*llvm::MemoryBuffer::getMemBuffer(text, name, false), buffers.emplace_back());
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(canonical, name), {});
    return canonical;
  };
  if (checker.readCheckFile(sources, load(readFile(command.checkFile), command.checkFile))) return 2;
  if (input.empty() && !request.AllowEmptyInput) {
    llvm::errs() << "FileCheck: error: " << inputName << " is empty\n";
    return 2;
  }
  return checker.checkInput(sources, load(input, inputName)) ? 0 : 1;
}

}  // namespace

FileCheckCommand::FileCheckCommand(const std::vector<std::string>& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const llvm::StringRef argument = arguments[i];
    if (!argument.starts_with("-")) {
      verify(checkFile.empty(), "FileCheck takes one file of directives, got a second: ", arguments[i]);
      checkFile = argument;
      continue;
    }
    llvm::StringRef flag = argument.ltrim('-');
    const bool isDefinition = flag.size() > 1 && flag.consume_front("D");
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
    flags.emplace_back(name, value);
  }
  verify(!checkFile.empty(), "FileCheck needs a file of directives");
}

std::vector<std::string> FileCheckCommand::prefixes() const {
  const std::vector<llvm::StringRef> given = requestOf(*this).CheckPrefixes;
  return given.empty() ? std::vector<std::string>{"CHECK"} : std::vector<std::string>(given.begin(), given.end());
}

FileCheckVerdict runFileCheck(const FileCheckCommand& command, std::string input) {
  std::string inputName = "<stdin>";
  for (const auto& [name, value] : command.flags) {
    if (name == "input-file" && value != "-") input = readFile(inputName = value);
  }
  // The library writes some of its diagnostics straight to standard error.
  const MemoryFile diagnostics;
  const int saved = dup(STDERR_FILENO);
  dup2(diagnostics.descriptor(), STDERR_FILENO);
  const llvm::scope_exit restore([saved] {
    dup2(saved, STDERR_FILENO);
    close(saved);
  });
  const int code = check(command, input, inputName);
  return {code, code == 0 ? "" : diagnostics.contents()};
}

}  // namespace assay
