#include "harness/suite/lit/interpreted.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <re2/re2.h>

#include "interpreter/read/lines.h"
#include "interpreter/read/source.h"
#include "interpreter/value/file.h"

namespace assay::lit {
namespace {

constexpr const char* kInterpreter = "stablehlo-translate";

bool isInterpreter(const Command& command) {
  const std::span<const std::string> words = programWords(command);
  return words[0] == kInterpreter &&
         (llvm::is_contained(words, "--interpret") || llvm::is_contained(words, "-interpret"));
}

std::string programOf(const Command& interpreter, const std::string& piped) {
  for (const std::string& word : programWords(interpreter).subspan(1)) {
    if (!word.starts_with('-') && llvm::sys::fs::is_regular_file(word)) return readFile(word);
  }
  return piped;
}

std::string entryOf(std::span<const std::string> words) {
  llvm::StringRef entry = "main";
  for (size_t i = 1; i < words.size(); ++i) {
    llvm::StringRef word = words[i];
    if (words[i - 1] == "--entry" || word.consume_front("--entry=")) entry = word;
  }
  return entry.ltrim('@').str();
}

// The paths under `scratch` that the line names.
std::vector<std::string> scratchPaths(const RunLine& line, const std::string& scratch) {
  std::vector<std::string> paths;
  const auto note = [&](const std::string& word) {
    if (const size_t start = word.find(scratch); start != std::string::npos) paths.push_back(word.substr(start));
  };
  for (const Pipeline& pipeline : line.pipelines) {
    for (const Command& command : pipeline.commands) {
      std::ranges::for_each(command.words, note);
      std::ranges::for_each(command.redirections, note, &Redirection::target);
    }
  }
  return paths;
}

}  // namespace

bool namesCheck(std::string_view text) {
  static const RE2 kCustom(R"((?:^|[\s{]|custom_call\s*@)check\.(?:expect\w*|eq)\b)", RE2::Latin1);
  static const RE2 kGeneric(R"("check\.\w+"\s*\(|call_target_name\s*=\s*"check\.\w+")", RE2::Latin1);
  return llvm::any_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    if (!line.contains("check.")) return false;
    const std::string code = line.drop_back(ir::commentOf(line).size()).str();
    return RE2::PartialMatch(ir::blankStrings(code), kCustom) || RE2::PartialMatch(code, kGeneric);
  });
}

InterpretedTest::InterpretedTest(const ir::Source& source, const CaseOptions& options)
    : options_(options), test_(source, options), hasCommands_(test_.isIllFormed()) {
  std::vector<std::string> unwritten;
  for (RunLine& line : std::exchange(test_.lines, {})) keepRunnable(std::move(line), unwritten);
}

// `unwritten` are the paths that the lines which were left out may have written.
void InterpretedTest::keepRunnable(RunLine line, std::vector<std::string>& unwritten) {
  const std::vector<std::string> paths = scratchPaths(line, test_.scratch());
  for (Pipeline& pipeline : line.pipelines) {
    const auto interpreter = std::ranges::find_if(pipeline.commands, isInterpreter);
    if (interpreter == pipeline.commands.end()) continue;
    hasInterpreter_ = true;
    if (options_.tools.contains(kInterpreter)) continue;
    // The stand-in does not print as the real one does, so what would read its output is left out.
    if (const auto absent = llvm::find(line.absent, kInterpreter); absent != line.absent.end())
      line.absent.erase(absent);
    if (interpreter + 1 == pipeline.commands.end() &&
        llvm::all_of(interpreter->redirections, [](const Redirection& one) {
          return one.kind == Redirection::Kind::read || one.target == "/dev/null";
        }))
      continue;
    absent_.insert(kInterpreter);
    for (const Redirection& redirection : interpreter->redirections) unwritten.push_back(redirection.target);
    pipeline.commands.erase(interpreter + 1, pipeline.commands.end());
  }
  const bool lacksFile = llvm::any_of(paths, [&](const std::string& path) {
    return llvm::any_of(unwritten,
                        [&](const std::string& other) { return path == other || path.starts_with(other + "/"); });
  });
  if (lacksFile || !line.absent.empty()) {
    absent_.insert(line.absent.begin(), line.absent.end());
    llvm::append_range(unwritten, paths);
    return;
  }
  hasCommands_ = hasCommands_ || line.fault;
  for (const Pipeline& pipeline : line.pipelines) {
    for (const Command& command : pipeline.commands) {
      const std::span<const std::string> words = programWords(command);
      const bool isTool = options_.tools.contains(words[0]);
      usesTools_ = usesTools_ || isTool;
      hasCommands_ = hasCommands_ || isTool || !isInterpreter(command);
      if (words[0] == "assay" && llvm::is_contained(words, "run")) entries_.insert(entryOf(words));
    }
  }
  test_.lines.push_back(std::move(line));
}

void InterpretedTest::runLines() {
  if (result_) return;
  const auto intercept = [&](const Command& command, const std::string& input) {
    if (!isInterpreter(command)) return false;
    programs_.insert(programOf(command, input));
    return !options_.tools.contains(kInterpreter);
  };
  const auto onOutput = [&](const Command& command, const std::string& output) {
    if (!hasInterpreter_ && options_.tools.contains(programWords(command)[0]) && namesCheck(output) &&
        llvm::StringRef(output).contains("func.func"))
      programs_.insert(output);
  };
  failedByItself_ = test_.run(result_.emplace(), {intercept, onOutput});
}

bool InterpretedTest::run(CaseResult& result) {
  runLines();
  CaseResult verdict = result_.value_or(CaseResult());
  verdict.id = result.id;
  verdict.file = result.file;
  result = std::move(verdict);
  return failedByItself_;
}

const std::set<std::string>& InterpretedTest::programs() {
  if (hasCommands_) runLines();
  return programs_;
}

}  // namespace assay::lit
