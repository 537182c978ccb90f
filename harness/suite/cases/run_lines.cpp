// Lit-style cases: a file's RUN lines are one case.
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <re2/re2.h>
#include <unistd.h>

#include "checkers/dead_directives.h"
#include "checkers/file_check.h"
#include "harness/suite/cases/kinds.h"
#include "harness/suite/lit/commands.h"
#include "harness/suite/lit/script.h"
#include "interpreter/read/source.h"

namespace assay {
namespace {

constexpr size_t kLongestDiagnostics = 8000;

struct RunLine {
  lit::ScriptLine source;
  std::vector<Pipeline> pipelines;
};

// Applied to words that are already split, so that a path stays one word whatever it holds.
class Substitutions {
 public:
  Substitutions(const std::string& file, const std::string& scratch) {
    const llvm::StringRef parent = llvm::sys::path::parent_path(file);
    const std::string folder = parent.empty() ? "." : parent.str();
    const std::string name = llvm::sys::path::filename(file).str();
    values_ = {{"%%", "%"},           {"%s", file},       {"%S", folder},
               {"%p", folder},        {"%T", scratch},    {"%t", concat(scratch, "/", name, ".tmp")},
               {"%basename_t", name}, {"%{pathsep}", ":"}};
    // lit's forms with forward slashes.
    for (size_t i = 1; values_[i].first.size() == 2; ++i)
      values_.emplace_back("%/" + values_[i].first.substr(1), std::string(values_[i].second));
  }

  void applyTo(std::string& word) {
    std::string result;
    for (llvm::StringRef rest = word; !rest.empty();) {
      const auto found = llvm::find_if(values_, [&](const auto& entry) { return rest.starts_with(entry.first); });
      result += found == values_.end() ? rest.take_front() : found->second;
      usesScratch = usesScratch || rest.starts_with_insensitive("%t") || rest.starts_with_insensitive("%/t");
      rest = rest.drop_front(found == values_.end() ? 1 : found->first.size());
    }
    word = std::move(result);
  }

  bool usesScratch = false;

 private:
  std::vector<std::pair<std::string, std::string>> values_;
};

class LitRun {
 public:
  LitRun(const ir::Source& source, const CaseOptions& options, CaseResult& result)
      : source_(source),
        options_(options),
        result_(result),
        scratch_(concat(options.scratch, "/", getpid())),
        substitutions_(source.file, scratch_) {}

  void run() {
    const lit::Script script = lit::readScript(source_);
    verify(!script.commands.empty(), "the file has no RUN line before END.");
    if (const auto* unmet = find(script.requirements, false)) return skip("requires " + unmet->text);
    if (const auto* met = find(script.exclusions, true)) return skip("unsupported with " + met->text);
    const bool shouldFail = find(script.expectedFailures, true) != nullptr;
    for (const lit::ScriptLine& line : script.commands) parse(line);
    result_.warnings = findDeadDirectives(source_, prefixes_);
    result_.line = script.commands[0].line;
    if (!absent_.empty()) return skip(concat("needs --tool ", absent_, "=COMMAND"));
    // A variable such as LD_PRELOAD would let a case run what --tool does not allow.
    if (!variable_.empty())
      unsupported("a RUN line cannot set ", variable_, "; set it in assay's own environment, which tools inherit");
    execute();
    if (!shouldFail) return;
    if (result_.status == Status::pass) throwError(ErrorKind::check, {"passes, but is marked XFAIL"});
    if (result_.status != Status::fail) return;
    result_.status = Status::pass;
    result_.reason = "fails, as XFAIL expects";
    result_.detail.clear();
  }

 private:
  void skip(std::string reason) {
    result_.status = Status::skipped;
    result_.reason = std::move(reason);
  }

  // The first line with a condition of this value.
  const lit::ScriptLine* find(const std::vector<lit::ScriptLine>& lines, bool value) {
    for (const lit::ScriptLine& line : lines) {
      result_.line = line.line;
      if (llvm::is_contained(lit::evaluateConditions(line.text, options_.features), value)) return &line;
    }
    return nullptr;
  }

  void parse(const lit::ScriptLine& line) {
    result_.line = line.line;
    for (Pipeline& pipeline : lines_.emplace_back(RunLine{line, parseCommandLine(line.text)}).pipelines) {
      for (Command& command : pipeline.commands) {
        for (std::string& word : command.words) substitutions_.applyTo(word);
        for (Redirection& redirection : command.redirections) substitutions_.applyTo(redirection.target);
        const std::span<const std::string> words = lit::programWords(command);
        if (absent_.empty() && !lit::isAvailable(words[0], options_)) absent_ = words[0];
        if (variable_.empty()) variable_ = lit::variableSetBy(command);
        if (words[0] != "FileCheck") continue;
        const FileCheckCommand check({words.begin() + 1, words.end()});
        if (check.checkFile == source_.file)
          std::ranges::copy(check.prefixes(), std::inserter(prefixes_, prefixes_.end()));
      }
    }
  }

  void execute() {
    if (substitutions_.usesScratch) {
      const std::error_code code = llvm::sys::fs::create_directories(scratch_);
      if (code) throwError(ErrorKind::limit, {"cannot make the folder for %t: ", code.message()});
    }
    const llvm::scope_exit cleanUp([&] {
      if (substitutions_.usesScratch) std::ignore = llvm::sys::fs::remove_directories(scratch_);
    });
    for (const RunLine& line : lines_) {
      result_.line = line.source.line;
      lit::Outcome outcome = lit::runCommandLine(line.pipelines, options_, scratch_);
      if (outcome.status == Status::skipped) return skip(outcome.reason);
      if (outcome.status == Status::pass) continue;
      result_.status = outcome.status;
      result_.reason = outcome.reason;
      result_.detail = concat(source_.file, ":", line.source.line, ": error: RUN: ", line.source.text, "\n",
                              outcome.reason, "\n", outcome.diagnostics.substr(0, kLongestDiagnostics));
      const RE2 place("(?m)^" + RE2::QuoteMeta(source_.file) + R"(:(\d+):\d+: error)");
      RE2::PartialMatch(outcome.diagnostics, place, &result_.line);
      return;
    }
  }

  const ir::Source& source_;
  const CaseOptions& options_;
  CaseResult& result_;
  std::string scratch_;
  Substitutions substitutions_;
  std::vector<RunLine> lines_;
  std::set<std::string> prefixes_;
  std::string absent_;    // the first program that is not allowed
  std::string variable_;  // the first environment variable that is set
};

}  // namespace

Case runLinesCase(CaseFile& file, const CaseOptions& options) {
  return {file.path(), file.path(), 0, [source = file.source(), &options](CaseResult& result) {
            try {
              LitRun(source, options, result).run();
            } catch (Error& error) {
              if (error.location.file.empty()) error.location = {source.file, result.line, 1};
              throw;
            }
          }};
}

}  // namespace assay
