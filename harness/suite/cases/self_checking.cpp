// Files in the style of StableHLO's test suite, whose programs check their own results.
#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include "harness/suite/cases/checks.h"
#include "harness/suite/cases/kinds.h"
#include "harness/suite/cases/run_lines.h"
#include "harness/suite/lit/interpreted.h"
#include "interpreter/read/formats.h"
#include "interpreter/read/lines.h"
#include "interpreter/read/load.h"

namespace assay {
namespace {

bool anyComment(const ir::Source& source, const RE2& pattern) {
  return llvm::any_of(llvm::split(source.text, '\n'), [&](llvm::StringRef line) {
    const std::string_view comment = ir::commentOf(line);
    return !comment.empty() && RE2::PartialMatch({comment.data(), comment.size()}, pattern);
  });
}

bool bytecodeHoldsChecks(const ir::Source& source) try {
  return llvm::StringRef(source.text).contains("check") && !checksOutside(ir::load(source), {}).empty();
} catch (const Error&) {
  return false;  // the file's case says why it does not load
}

class CheckedFile {
 public:
  CheckedFile(CaseFile& file, const CaseOptions& options)
      : file_(file), options_(options), lines_(file.source(), options), parts_(ir::splitSource(file.source())) {}

  void find(const CaseSink& sink) {
    const lit::Script& script = lines_.test().script();
    if (script.skip) {
      return findModules(
          [&](const Case& found) { sink(excusedCase(found.id, found.file, script.skip->line, script.skip->text)); },
          sink);
    }
    DirectiveReaders readers = lines_.test().readers();
    readers.allowsLabels = readers.prefixes.empty();
    const std::vector<Error> dead =
        lines_.test().isIllFormed() ? std::vector<Error>() : findDeadDirectives(file_.source(), readers);
    const bool runsLines = lines_.hasCommands() && (!options_.backend || lines_.usesTools());
    if (script.expectsFailure) {
      // XFAIL speaks of the whole file, so that is one case.
      sink({file_.path(), file_.path(), 0, [&](CaseResult& result) {
              judgeWhole(runsLines, result);
              recordDeadDirectives(dead, result);
            }});
      return findModules([](const Case&) {}, sink);
    }
    if (runsLines || !dead.empty()) {
      sink({file_.path(), file_.path(), 0, [&](CaseResult& result) {
              if (runsLines) lines_.run(result);
              recordDeadDirectives(dead, result);
            }});
    } else if (lines_.hasCommands()) {
      sink(runLinesCase(file_, options_));
    }
    findModules(sink, sink);
  }

 private:
  void judgeWhole(bool runsLines, CaseResult& result) {
    const bool linesFailed = runsLines && lines_.run(result);
    if (result.status != Status::pass) return expectFailure(linesFailed, result);
    findModules([&](const Case& found) { mergeResult(runCase(found), result); }, [](const Case&) {});
    if (result.status != Status::pass || lines_.absent().empty())
      return expectFailure(result.status == Status::fail, result);
    // The failure may be that of a line which was left out.
    result.status = Status::skipped;
    result.reason = concat("needs --tool ", *lines_.absent().begin(), "=COMMAND");
  }

  // `others` takes the functions that are cases by their attributes.
  void findModules(const CaseSink& sink, const CaseSink& others) {
    CaseFile file = file_;  // which numbers the copies of an id afresh
    for (size_t i = 0; i < parts_.size(); ++i) {
      const ir::Source& source = parts_[i];
      // A tool may read what assay cannot.
      const CaseSink unreadable = [&](const Case& found) {
        sink({found.id, found.file, found.line, [&](CaseResult& result) { judge(i, {}, found.run, result); }});
      };
      file.withModule(source, unreadable, [&](const ir::Module& module) {
        const std::vector<ir::Function> functions = module.functions();
        const std::vector<ir::Function> entries = entriesOf(module);
        const bool hasOtherCases = findAttributeCases(file, module, options_, others);
        std::set<std::string> elsewhere = lines_.entries();
        for (const ir::Function function : functions) {
          if (isAttributeCase(function)) elsewhere.emplace(function.symbol());
        }
        elsewhere = withCallees(module, elsewhere);
        const bool isCovered = hasOtherCases || functions.empty() || (entries.empty() && !elsewhere.empty());
        if (isCovered && checksOutside(module, entries.empty() ? elsewhere : std::set<std::string>()).empty()) return;
        const bool isNamed = entries.size() == 1 && entries[0].symbol() != "main";
        sink({isNamed ? file.idOf(entries[0]) : file.idOf(source), file.path(),
              functions.empty() ? source.firstLine : functions[0].location().line, [&](CaseResult& result) {
                judge(
                    i, withInlined(module, elsewhere),
                    [&](CaseResult& own) { runChecks(module, elsewhere, options_, own); }, result);
              }});
      });
    }
  }

  // A pass may inline a function and still leave it, with its checks, in the module.
  static std::set<std::string> withInlined(const ir::Module& module, std::set<std::string> elsewhere) {
    std::set<std::string> entries;
    for (const ir::Function entry : entriesOf(module)) entries.emplace(entry.symbol());
    std::ranges::set_difference(withCallees(module, entries), entries, std::inserter(elsewhere, elsewhere.end()));
    return elsewhere;
  }

  void judge(size_t part, const std::set<std::string>& elsewhere, const std::function<void(CaseResult&)>& asWritten,
             CaseResult& result) {
    const std::set<std::string>& programs = lines_.programs();
    if (!lines_.absent().empty()) {
      result.warnings.push_back(concat("warning: what needs --tool ", llvm::join(lines_.absent(), " or "),
                                       " was left out of the RUN lines",
                                       programs.empty() ? ", and the checks ran on the file as written" : ""));
    } else if (programs.empty() && lines_.usesTools()) {
      result.warnings.emplace_back("warning: no tool printed the checks, so they ran on the file as written");
    }
    if (programs.empty() || programs.contains(std::string(file_.source().text))) asWritten(result);
    for (const std::string& program : programs) {
      if (program == file_.source().text) continue;
      const std::vector<ir::Source> outputs = ir::splitSource({file_.path() + " (after its tools)", program});
      // Where a tool has merged or dropped modules, no one of its own answers to this one.
      const auto judged = outputs.size() == parts_.size() ? std::span(outputs).subspan(part, 1) : std::span(outputs);
      bool keptChecks = false;
      for (const ir::Source& output : judged) {
        CaseResult verdict = runCase({"", "", 0, [&](CaseResult& own) {
                                        const ir::Module module = ir::load(output);
                                        keptChecks = keptChecks || !checksOutside(module, {}).empty();
                                        runChecks(module, elsewhere, options_, own);
                                      }});
        verdict.line = result.line;
        if (!verdict.excused) mergeResult(std::move(verdict), result);
      }
      if (result.status == Status::pass && !keptChecks && lit::namesCheck(parts_[part].text))
        recordError({ErrorKind::check, "the tools' output has lost the module's checks", {result.file, result.line, 1}},
                    result);
    }
  }

  CaseFile& file_;
  const CaseOptions& options_;
  lit::InterpretedTest lines_;
  std::vector<ir::Source> parts_;
};

}  // namespace

bool isSelfChecking(const CaseFile& file) {
  static const RE2 kInterprets(R"(^// *RUN\b.*\bstablehlo-translate\b[^|]* --?interpret\b)", RE2::Latin1);
  static const RE2 kWantsFailure(R"(RUN:.*\bnot +stablehlo-translate\b[^|]* --?interpret\b)", RE2::Latin1);
  static const RE2 kReadsOutput(R"(RUN:.* --?interpret\b.*\| *FileCheck\b)", RE2::Latin1);
  const ir::Source& source = file.source();
  if (ir::isBinary(source)) return source.isBytecode() && bytecodeHoldsChecks(source);
  // A test of the real interpreter's errors or print format needs that tool, as any other lit test would.
  if (lit::namesCheck(source.text)) return !anyComment(source, kWantsFailure);
  if (!llvm::StringRef(source.text).contains("stablehlo-translate")) return false;
  return anyComment(source, kInterprets) && !anyComment(source, kWantsFailure) && !anyComment(source, kReadsOutput);
}

void findSelfCheckingCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink) {
  CheckedFile(file, options).find(sink);
}

}  // namespace assay
