#include "harness/suite/cases/pass_lines.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "checkers/diagnostics.h"
#include "harness/engines/commands.h"
#include "harness/suite/lit/commands.h"
#include "harness/suite/lit/script.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

using Words = std::vector<std::string>;

// The commands before FileCheck, if they are allowed tools that read this file and do nothing else with files.
std::vector<Words> passesOf(const Pipeline& pipeline, const std::string& path, const CaseOptions& options) {
  if (pipeline.commands.size() < 2 || lit::programWords(pipeline.commands.back())[0] != "FileCheck") return {};
  const llvm::StringRef parent = llvm::sys::path::parent_path(path);
  std::vector<Words> passes;
  bool readsFile = false;
  for (const Command& command : std::span(pipeline.commands).first(pipeline.commands.size() - 1)) {
    const auto tool = options.tools.find(command.words[0]);
    if (tool == options.tools.end()) return {};
    for (const Redirection& redirection : command.redirections) {
      if (redirection.kind != Redirection::Kind::read || redirection.target != "%s") return {};
      readsFile = true;
    }
    Words& words = passes.emplace_back(tool->second);
    for (const llvm::StringRef word : std::span(command.words).subspan(1)) {
      if (word.contains_insensitive("%t")) return {};
      readsFile = readsFile || word == "%s";
      words.push_back(llvm::join(llvm::split(word, "%S"), parent.empty() ? "." : parent));
    }
  }
  return readsFile ? passes : std::vector<Words>();
}

// Runs the passes when a case first needs their output.
class PassOutput {
 public:
  PassOutput(std::vector<Words> passes, int line, const ir::Source& source, RunOptions options)
      : passes_(std::move(passes)),
        source_(source),
        options_(std::move(options)),
        name_(concat("output of RUN line ", line)) {}

  std::vector<ir::Source> partsOf(const ir::Source& whole) const {
    const auto splits = [](const std::string& word) { return word.ends_with("-split-input-file"); };
    return std::ranges::any_of(passes_[0], splits) ? ir::splitSource(whole) : std::vector{whole};
  }

  // What became of a part of the input. Null if the passes refuse it, and then the case is skipped: a tool that fails
  // is the text test's to report.
  const ir::Module* module(const std::vector<ir::Source>& inputs, size_t part, CaseResult& result) {
    if (part != part_) load(inputs, part);
    if (module_) return &*module_;
    result.status = Status::skipped;
    result.excused = true;
    result.reason = whyNot_;
    return nullptr;
  }

 private:
  std::optional<std::string> run(std::string_view input, const std::string& path) {
    try {
      std::string text(input);
      for (Words words : passes_) {
        std::ranges::replace(words, "%s", path);
        text = CommandPass(std::move(words)).rewrite(text, options_);
      }
      return text;
    } catch (const Error& error) {
      whyNot_ = error.message.substr(0, error.message.find('\n'));
      return std::nullopt;
    }
  }

  void load(const std::vector<ir::Source>& inputs, size_t part) {
    if (!std::exchange(ranWhole_, true)) {
      whole_ = run(source_.text, source_.file);
      if (whole_) parts_ = partsOf({name_, *whole_});
    }
    module_.reset();
    part_.reset();
    if (parts_.size() == inputs.size()) {
      module_ = ir::load(parts_[part]);
    } else if (inputs.size() > 1) {
      // One part that a tool cannot take should not cost the others their test.
      if (const std::optional<std::string> alone = run(inputs[part].text, "-")) module_ = ir::load({name_, *alone});
    } else if (whole_) {
      whyNot_ = "the output has more parts than the input";
    }
    part_ = part;
  }

  std::vector<Words> passes_;
  ir::Source source_;
  RunOptions options_;
  std::string name_;
  bool ranWhole_ = false;
  std::optional<std::string> whole_;
  std::vector<ir::Source> parts_;
  std::string whyNot_;
  std::optional<size_t> part_;  // that `module_` stands for
  std::optional<ir::Module> module_;
};

void findInOutput(PassOutput& output, const std::string& suffix, CaseFile file, const CompareOptions& comparing,
                  const CaseSink& sink) {
  const std::vector<ir::Source> parts = output.partsOf(file.source());
  const CaseSink named = [&](const Case& found) { sink({found.id + suffix, found.file, found.line, found.run}); };
  for (size_t i = 0; i < parts.size(); ++i) {
    if (expectsError(parts[i])) continue;
    file.withModule(parts[i], named, [&](const ir::Module& before) {
      std::optional<Counterparts> counterparts;
      ModuleCache cache;
      for (const ir::Function function : comparedFunctions(before)) {
        named({file.idOf(function), file.path(), function.location().line, [&](CaseResult& result) {
                 const ir::Module* after = output.module(parts, i, result);
                 if (after == nullptr) return;
                 if (!counterparts) counterparts.emplace(before, *after);
                 if (const ir::Function other = counterparts->of(function)) {
                   const reports::Conclusion conclusion =
                       compareFunctions(function, other, comparing, cache).conclusion;
                   recordConclusion(conclusion, result);
                   if (conclusion.example && !result.detail.empty())
                     result.detail = concat(function.location(), ": ", result.reason, "\n", result.detail);
                 } else {
                   result.status = Status::skipped;
                   result.excused = true;
                   result.reason = "the output has no function of this name";
                 }
               }});
      }
    });
  }
}

void findDiffCases(const std::string& path, const CaseOptions& options, const CompareOptions& comparing,
                   const CaseSink& sink) {
  if (llvm::sys::fs::is_directory(path)) return;
  const CaseFile file(path, options);
  std::vector<PassOutput> outputs;
  try {
    const lit::Script script = lit::readScript(file.source(), options.features);
    if (script.expectsFailure) return;
    for (const lit::ScriptLine& line : script.commands) {
      if (line.text.empty()) continue;
      for (const Pipeline& pipeline : parseCommandLine(line.text)) {
        std::vector<Words> passes = passesOf(pipeline, path, options);
        if (!passes.empty()) outputs.emplace_back(std::move(passes), line.line, file.source(), options.run);
      }
    }
  } catch (const Error&) {
    return;  // the file's text test says what is wrong with its RUN lines
  }
  for (size_t i = 0; i < outputs.size(); ++i)
    findInOutput(outputs[i], i == 0 ? "::diff" : concat("::diff-", i + 1), {path, options}, comparing, sink);
}

}  // namespace

CaseFinder withDiffCases(CaseFinder others, CompareOptions comparing) {
  comparing.signaturesMayChange = true;
  return [others = std::move(others), comparing](const std::string& path, const CaseOptions& options,
                                                 const CaseSink& sink) {
    others(path, options, sink);
    findDiffCases(path, options, comparing, sink);
  };
}

}  // namespace assay
