#include "harness/suite/lit/commands.h"

#include <cstdlib>
#include <filesystem>

#include <glob.h>
#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>
#include <unistd.h>

#include "harness/engines/commands.h"
#include "harness/engines/tool.h"
#include "harness/suite/lit/builtins.h"
#include "harness/suite/lit/confinement.h"
#include "harness/suite/lit/substitutions.h"
#include "interpreter/exec/printout.h"
#include "interpreter/value/file.h"

namespace assay::lit {
namespace {

using Kind = Ending::Kind;

constexpr std::string_view kOptions = "FILECHECK_OPTS=";

bool isAssignment(const std::string& word) {
  static const RE2 kAssignment(R"((?s)[A-Za-z_]\w*=.*)", RE2::Latin1);
  return word.find('=') != std::string::npos && RE2::FullMatch(word, kAssignment);
}

std::span<const std::string> wordsBeforeProgram(const Command& command) {
  return std::span(command.words).first(command.words.size() - programWords(command).size());
}

// As in lit, a pattern that matches no file is an ordinary word.
Command expanded(const Command& command) {
  Command result{.redirections = command.redirections};
  for (size_t i = 0; i < command.words.size(); ++i) {
    glob_t found{};
    if (llvm::is_contained(command.patterns, i) &&
        glob(command.words[i].c_str(), GLOB_NOESCAPE, nullptr, &found) == 0) {
      result.words.insert(result.words.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    } else {
      result.words.push_back(withFileContents(command.words[i]));
    }
    globfree(&found);
  }
  return result;
}

// LLVM's and MLIR's tools exit with 1 for a wrong command line as for a wrong program, so only their words tell.
std::optional<std::string> usageComplaint(std::string_view errors) {
  static const RE2 kComplaint(
      R"((?m)^(\S+: (?:Unknown command line argument|for the \S+ option:|Too many positional|Not enough positional).*)"
      R"(|cannot open (?:input|output) file '.*|\S* ?error: (?:MLIR Textual PassPipeline Parser|<Pass-Options-Parser>).*))",
      RE2::Latin1);
  std::string line;
  return RE2::PartialMatch(errors, kComplaint, &line) ? std::optional(line) : std::nullopt;
}

Ending runAllowed(std::vector<std::string> words, std::span<const std::string> command, Streams& streams,
                  const std::string& home) {
  const std::string& name = command[0];
  // After `cd`, a relative path must still name the program that the user allowed.
  words[0] = std::filesystem::path(home) / words[0];
  words.insert(words.end(), command.begin() + 1, command.end());
  const ToolRun run = runTool(words[0], words, streams.in, {.mergesErrors = streams.err == streams.out});
  *streams.out += run.output;
  *streams.err += run.errors;
  const llvm::StringRef errors = streams.err == streams.out ? run.output : run.errors;
  if (run.code == 0) return {};
  if (run.code == kExitSkip) return {Kind::declined, errors.trim().split('\n').first.str()};
  if (run.code == -1) return {Kind::usage, concat(name, " could not start: ", run.fault)};
  if (run.code < 0) return {Kind::crash, concat(name, " crashed: ", run.fault)};
  const llvm::StringRef rest = errors.split("error: ").second;
  if (const std::optional<std::string> complaint = usageComplaint(errors))
    return {Kind::usage, concat(name, " refused its command line: ", *complaint), (rest.empty() ? errors : rest).str()};
  const llvm::StringRef message = rest.split('\n').first;
  return {Kind::failure, concat(name, " exited with ", run.code, message.empty() ? "" : ": ", message.str())};
}

bool forbidsText(const FileCheckCommand& check) {
  const std::string directives = readFile(check.checkFile);
  return llvm::is_contained(llvm::make_first_range(check.flags), "implicit-check-not") ||
         llvm::any_of(check.prefixes(),
                      [&](const std::string& prefix) { return llvm::StringRef(directives).contains(prefix + "-NOT"); });
}

}  // namespace

std::span<const std::string> programWords(const Command& command) {
  std::span<const std::string> words = command.words;
  while (words.size() > 1 && (words[0] == "not" || words[0] == "!" || isAssignment(words[0]) ||
                              (words[0] == "env" && !words[1].starts_with('-'))))
    words = words.subspan(words.size() > 2 && words[0] == "not" && words[1] == "--crash" ? 2 : 1);
  return words;
}

bool isNegated(const Command& command) {
  const std::span<const std::string> words = wordsBeforeProgram(command);
  return (llvm::count(words, "not") + llvm::count(words, "!")) % 2 == 1;
}

std::string variableSetBy(const Command& command) {
  for (const std::string& word : wordsBeforeProgram(command)) {
    const bool isHarmless = word == kOptions || (word.starts_with(kOptions) && programWords(command)[0] == "FileCheck");
    if (isAssignment(word) && !isHarmless) return word.substr(0, word.find('='));
  }
  return "";
}

FileCheckCommand fileCheckOf(const Command& command) {
  const char* inherited = std::getenv("FILECHECK_OPTS");
  std::string options = inherited == nullptr ? "" : inherited;
  for (const std::string& word : wordsBeforeProgram(command)) {
    if (word.starts_with(kOptions)) options = word.substr(kOptions.size());
  }
  std::vector<std::string> words{"FileCheck"};
  if (!options.empty()) words = splitWords("FileCheck " + options);
  llvm::append_range(words, programWords(command).subspan(1));
  return FileCheckCommand({words.begin() + 1, words.end()});
}

bool isAvailable(const std::string& program, const CaseOptions& options) {
  return program == "assay" || program == "FileCheck" || isBuiltin(program) || options.tools.contains(program);
}

Shell::Shell(const CaseOptions& options, std::string scratch, Hooks hooks)
    : options_(options), scratch_(std::move(scratch)), hooks_(std::move(hooks)) {}

Shell::~Shell() {
  if (!home_.empty()) std::ignore = chdir(home_.c_str());
}

Ending Shell::run(const std::vector<Pipeline>& pipelines) {
  Ending last;
  for (const Pipeline& pipeline : pipelines) {
    if (pipeline.guard == (last.kind == Kind::success ? Pipeline::Guard::onFailure : Pipeline::Guard::onSuccess))
      continue;
    last = runPipeline(pipeline);
    if (!last.isProgramsOwn()) break;
  }
  return last;
}

std::optional<Ending> Shell::unasked() const {
  return unasked_.empty() ? std::nullopt : std::optional(unasked_.front());
}

Ending Shell::runPipeline(const Pipeline& pipeline) {
  Ending first;
  std::string piped;
  diagnostics.clear();
  for (const Command& command : pipeline.commands) {
    Ending ending = runCommand(expanded(command), piped, &command == &pipeline.commands.back());
    // A command that fails leaves the next with no input, or with one that it declines.
    if (first.kind == Kind::success || ending.kind >= Kind::usage) first = std::move(ending);
    if (!first.isProgramsOwn()) break;
  }
  return first;
}

// Replaces `piped` with the command's output.
Ending Shell::runCommand(const Command& command, std::string& piped, bool isLast) {
  std::string output;
  std::string errors;
  Streams streams{std::move(piped), &output, &errors};
  std::map<std::string, std::string> files;  // what is added to each
  const std::string* inputFile = nullptr;
  for (const auto& [descriptor, kind, target] : command.redirections) {
    std::string*& stream = descriptor == 1 ? streams.out : streams.err;
    if (kind == Redirection::Kind::read) {
      inputFile = &target;
    } else if (kind == Redirection::Kind::duplicate) {
      stream = target == "1" ? streams.out : streams.err;
    } else {
      verifyWritable(target, scratch_);
      const std::string path = std::filesystem::absolute(target).lexically_normal().string();
      if (kind == Redirection::Kind::write || !std::filesystem::exists(path)) writeFile(path, "");
      stream = &files[path];
    }
  }
  if (inputFile != nullptr) streams.in = readFile(std::filesystem::absolute(*inputFile).string());
  Ending ending = runProgram(command, streams);
  for (const auto& [path, added] : files) {
    if (!added.empty()) writeFile(path, readFile(path) + added);
  }
  const std::string& program = programWords(command)[0];
  const bool outputIsRead = streams.out == &output ? !isLast : !files.contains("/dev/null");
  if (program == "diff" && !options_.tools.contains(program) && ending.kind == Kind::failure && outputIsRead)
    unsupported("the built-in diff does not print the differences; allow the real one with --tool");
  if (ending.kind == Kind::success && hooks_.onOutput && streams.out != streams.err)
    hooks_.onOutput(command, *streams.out);
  ending = negate(command, std::move(ending));
  diagnostics += ending.kind == Kind::success ? errors : *streams.err;
  piped = std::move(output);
  return ending;
}

Ending Shell::runProgram(const Command& command, Streams& streams) {
  if (hooks_.intercept && hooks_.intercept(command, streams.in)) return {};
  const std::span<const std::string> words = programWords(command);
  if (std::optional<Ending> ending = hooks_.standIn ? hooks_.standIn(words, streams) : std::nullopt) return *ending;
  if (const auto tool = options_.tools.find(words[0]); tool != options_.tools.end())
    return runAllowed(tool->second, words, streams, home_);
  if (words[0] == "FileCheck") return runFileCheck(command, streams);
  if (words[0] == "cd" && home_.empty()) home_ = std::filesystem::current_path();
  if (words[0] != "assay") return runBuiltin(words, streams, scratch_);
  if (!options_.runAssay) unsupported("only the command line can run a RUN line that starts assay");
  return options_.runAssay({words.begin() + 1, words.end()}, streams, scratch_);
}

Ending Shell::runFileCheck(const Command& command, Streams& streams) {
  using Verdict = FileCheckVerdict::Kind;
  const FileCheckCommand check = fileCheckOf(command);
  const std::string input = check.input(std::move(streams.in));
  const FileCheckVerdict verdict = assay::runFileCheck(check, input);
  *streams.err += verdict.diagnostics;
  if (verdict.kind == Verdict::matches) {
    if (llvm::StringRef(input).contains(kOpenText) && forbidsText(check))
      return {Kind::unsupported,
              "the program prints a value that is left open, so no NOT directive can be shown to hold"};
    // The directives ask for an error if they would not be content with another one in its place.
    std::erase_if(unasked_, [&](const Ending& ending) {
      const std::string other = llvm::join(llvm::split(input, ending.message), "the program failed");
      return assay::runFileCheck(check, other).kind == Verdict::differs;
    });
    return {};
  }
  const std::string message = llvm::StringRef(verdict.diagnostics).split("error: ").second.split('\n').first.str();
  if (verdict.kind == Verdict::differs) return {Kind::failure, "FileCheck exited with 1: " + message};
  return {verdict.kind == Verdict::emptyInput ? Kind::emptyInput : Kind::usage, "FileCheck exited with 2: " + message};
}

Ending Shell::negate(const Command& command, Ending ending) {
  const std::span<const std::string> prefix = wordsBeforeProgram(command);
  const std::string& program = programWords(command)[0];
  if (llvm::is_contained(prefix, "--crash") && ending.isProgramsOwn())
    return ending.kind == Kind::crash ? Ending() : Ending{Kind::failure, program + " should crash"};
  if (!isNegated(command) || llvm::is_contained(prefix, "--crash")) return ending;
  if (ending.kind == Kind::success) return {Kind::failure, program + " should fail, but succeeded"};
  if (ending.kind == Kind::failure || (ending.kind == Kind::crash && llvm::is_contained(prefix, "!"))) return {};
  if (ending.message.empty() || ending.kind == Kind::internal) return ending;
  ending.reason += "; that meets `not` only if a CHECK asks for this message";
  unasked_.push_back(std::move(ending));
  return {};
}

}  // namespace assay::lit
