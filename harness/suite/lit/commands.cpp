#include "harness/suite/lit/commands.h"

#include <deque>

#include <llvm/Support/FileSystem.h>
#include <re2/re2.h>

#include "checkers/file_check.h"
#include "harness/cli/cli.h"
#include "harness/engines/tool.h"
#include "harness/suite/lit/confinement.h"
#include "interpreter/value/file.h"

namespace assay::lit {
namespace {

// `out` and `err` may be one string.
struct Streams {
  std::string in;
  std::string* out;
  std::string* err;
};

// How a program ended. A code below 0 means that it was killed or could not start.
struct Exit {
  int code = 0;
  std::string fault;
};

bool isAssignment(const std::string& word) {
  static const RE2 kAssignment(R"((?s)[A-Za-z_]\w*=.*)", RE2::Latin1);
  return RE2::FullMatch(word, kAssignment);
}

Exit runAllowed(std::vector<std::string> words, std::span<const std::string> arguments, Streams& streams) {
  words.insert(words.end(), arguments.begin(), arguments.end());
  const ToolRun run = runTool(words[0], words, streams.in, {.mergesErrors = streams.err == streams.out});
  *streams.out += run.output;
  *streams.err += run.errors;
  return {run.code, run.fault};
}

Exit runProgram(std::span<const std::string> words, Streams& streams, const CaseOptions& options,
                const std::string& scratch) {
  const std::vector<std::string> arguments(words.begin() + 1, words.end());
  if (const auto tool = options.tools.find(words[0]); tool != options.tools.end())
    return runAllowed(tool->second, arguments, streams);
  if (words[0] == "FileCheck") {
    const FileCheckVerdict verdict = runFileCheck(FileCheckCommand(arguments), std::move(streams.in));
    *streams.err += verdict.diagnostics;
    return {verdict.code};
  }
  return {runCli(arguments, {.in = [&] { return std::move(streams.in); },
                             .out = [&](std::string_view text) { *streams.out += text; },
                             .err = [&](std::string_view text) { *streams.err += text; },
                             .confinedTo = scratch})};
}

Outcome judgeExit(const Command& command, const Exit& exit, const std::string& errors, bool errorsAreKept,
                  const CaseOptions& options) {
  const std::span<const std::string> words = programWords(command);
  const std::string& program = words[0];
  const std::span<const std::string> prefix = std::span(command.words).first(command.words.size() - words.size());
  const bool isOurs = program == "assay" && !options.tools.contains(program);
  if (exit.code == kExitSkip) return {Status::skipped, llvm::StringRef(errors).trim().split('\n').first.str()};
  if (isOurs && exit.code == kExitInternal) return {Status::crash, "assay met an internal fault"};
  if (exit.code == -1) return {Status::invalid, concat(program, " could not start: ", exit.fault)};
  if (std::ranges::count(prefix, "--crash") > 0)
    return exit.code < 0 ? Outcome() : Outcome{Status::fail, program + " should crash"};
  if (exit.code < 0) return {Status::fail, concat(program, " crashed: ", exit.fault)};
  // That assay lacks an op is not the failure that `not` asks for, unless the line goes on to read the message.
  const bool isExcuse = isOurs && exit.code == kExitUnsupported && !errorsAreKept;
  if (std::ranges::count(prefix, "not") % 2 == 1 && !isExcuse)
    return exit.code != 0 ? Outcome() : Outcome{Status::fail, program + " should fail, but succeeded"};
  if (exit.code == 0) return {};
  const Status status = !isOurs                         ? Status::fail
                        : exit.code == kExitUnsupported ? Status::unsupported
                        : exit.code == kExitLimit       ? Status::limit
                                                        : Status::fail;
  const llvm::StringRef message = llvm::StringRef(errors).split("error: ").second.split('\n').first;
  return {status, concat(program, " exited with ", exit.code, message.empty() ? "" : ": ", std::string_view(message))};
}

// Replaces `piped` with the command's output.
Outcome runCommand(const Command& command, std::string& piped, const CaseOptions& options, const std::string& scratch) {
  std::string output;
  std::string errors;
  Streams streams{std::move(piped), &output, &errors};
  std::deque<std::pair<std::string, std::string>> files;
  for (const auto& [descriptor, kind, target] : command.redirections) {
    std::string*& stream = descriptor == 1 ? streams.out : streams.err;
    if (kind == Redirection::Kind::read) {
      streams.in = readFile(target);
    } else if (kind == Redirection::Kind::duplicate) {
      stream = target == "1" ? streams.out : streams.err;
    } else {
      verifyWritable(target, scratch);
      const bool keeps = kind == Redirection::Kind::append && llvm::sys::fs::exists(target);
      stream = &files.emplace_back(target, keeps ? readFile(target) : "").second;
    }
  }
  const Exit exit = runProgram(programWords(command), streams, options, scratch);
  for (const auto& [path, contents] : files) writeFile(path, contents);
  const bool errorsAreKept = streams.err != &errors && std::ranges::none_of(files, [&](const auto& file) {
                               return &file.second == streams.err && file.first == "/dev/null";
                             });
  Outcome outcome = judgeExit(command, exit, *streams.err, errorsAreKept, options);
  outcome.diagnostics = outcome.status == Status::pass ? std::move(errors) : *streams.err;
  piped = std::move(output);
  return outcome;
}

}  // namespace

std::span<const std::string> programWords(const Command& command) {
  std::span<const std::string> words = command.words;
  while (words.size() > 1 &&
         (words[0] == "not" || isAssignment(words[0]) || (words[0] == "env" && isAssignment(words[1]))))
    words = words.subspan(words.size() > 2 && words[1] == "--crash" ? 2 : 1);
  return words;
}

std::string variableSetBy(const Command& command) {
  for (const std::string& word : std::span(command.words).first(command.words.size() - programWords(command).size())) {
    // Emptying FILECHECK_OPTS changes nothing, because the FileCheck here never reads it.
    if (isAssignment(word) && word != "FILECHECK_OPTS=") return word.substr(0, word.find('='));
  }
  return "";
}

bool isAvailable(const std::string& program, const CaseOptions& options) {
  return program == "assay" || program == "FileCheck" || options.tools.contains(program);
}

Outcome runCommandLine(const std::vector<Pipeline>& pipelines, const CaseOptions& options, const std::string& scratch) {
  Outcome last;
  for (const Pipeline& pipeline : pipelines) {
    if (pipeline.guard == (last.status == Status::pass ? Pipeline::Guard::onFailure : Pipeline::Guard::onSuccess))
      continue;
    last = {};
    std::string piped;
    std::string diagnostics;
    for (const Command& command : pipeline.commands) {
      Outcome outcome = runCommand(command, piped, options, scratch);
      // A tool that declines does not excuse a failure earlier in its pipeline.
      if (outcome.status == Status::crash || (outcome.status == Status::skipped && last.status == Status::pass))
        return outcome;
      diagnostics += outcome.diagnostics;
      if (last.status == Status::pass) last = std::move(outcome);
    }
    last.diagnostics = std::move(diagnostics);
  }
  return last;
}

}  // namespace assay::lit
