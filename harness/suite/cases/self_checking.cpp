// Files in the style of StableHLO's test suite, whose programs check their own results.
#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "harness/inputs/flow.h"
#include "harness/suite/cases/backend.h"
#include "harness/suite/cases/expectation.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/read/source.h"

namespace assay {
namespace {

bool matches(const ir::Source& source, const RE2& pattern) {
  return RE2::PartialMatch({source.text.data(), source.text.size()}, pattern);
}

bool namesCheck(const ir::Source& source) {
  static const RE2 kCheck(R"((?m)^(?:[^/\n]*[ \t"@=])?check\.(?:expect_\w+|eq)\b)", RE2::Latin1);
  return source.text.find("check.e") != std::string_view::npos && matches(source, kCheck);
}

class CheckWatcher : public Observer {
 public:
  void onOp(ir::Op op, std::span<const Tensor* const> operands) override {
    if (!isCheck(op)) return;
    reached.insert(op.impl());
    lastWasUnspecified = std::ranges::any_of(operands, &Tensor::unspecified);
  }

  std::set<void*> reached;
  bool lastWasUnspecified = false;
};

// @main, or else each function that can run by itself: the only one, or the public ones.
std::vector<ir::Function> entriesOf(const ir::Module& module) {
  std::vector<ir::Function> entries = module.functions();
  const bool hasMain = std::ranges::count(entries, "main", &ir::Function::symbol) > 0;
  const bool hasSeveral = entries.size() > 1;
  std::erase_if(entries, [&](ir::Function function) {
    return !function.argumentTypes().empty() || isAttributeCase(function) ||
           (hasMain ? function.symbol() != "main" : hasSeveral && !function.isPublic());
  });
  return entries;
}

void runModule(const ir::Module& module, const CaseOptions& options, CaseResult& result) {
  if (options.backend) return runChecksOnBackend(module, entriesOf(module), options, result);
  CheckWatcher watcher;
  RunOptions watched = options.run;
  watched.observer = &watcher;
  const std::vector<ir::Function> entries = entriesOf(module);
  for (const ir::Function entry : entries) {
    try {
      runForCase(entry, {}, watched, result);
    } catch (const Error& error) {
      recordError(error, result);
      if (error.kind == ErrorKind::check && watcher.lastWasUnspecified) {
        result.status = Status::inconclusive;
        result.reason += ", but the value is unspecified";
      }
      if (result.status == Status::fail) result.trace = traceOfRun(entry, {}, options.run);
      return;
    }
  }

  std::vector<ir::Op> missed = module.root().nestedOps();
  std::erase_if(missed, [&](ir::Op op) { return !isCheck(op) || watcher.reached.contains(op.impl()); });
  if (!missed.empty() && watcher.reached.empty()) {
    result.status = Status::inconclusive;
    result.reason = "the module holds " + counted(missed.size(), "check") + ", and none of them ran";
    result.line = missed[0].location().line;
  } else if (entries.empty()) {
    result.status = Status::skipped;
    result.reason = "the module has no entry that runs without arguments";
  } else {
    for (const ir::Op op : missed) result.warnings.push_back(concat(op.location(), ": this check never ran"));
  }
}

}  // namespace

bool isSelfChecking(const CaseFile& file) {
  static const RE2 kInterpreted(R"(// *RUN\b.*\bstablehlo-translate\b[^|\n]* --?interpret\b)", RE2::Latin1);
  return namesCheck(file.source()) || matches(file.source(), kInterpreted);
}

void findSelfCheckingCases(CaseFile& file, const CaseOptions& options, const CaseSink& sink) {
  static const RE2 kReadsToolOutput(R"(// *RUN\b.* --?interpret\b.*\| *FileCheck\b)", RE2::Latin1);
  if (matches(file.source(), kReadsToolOutput) && !namesCheck(file.source())) {
    sink(settledCase(file.path(), file.path(), 0, Status::skipped,
                     "the file tests only the flags or the print format of stablehlo-translate"));
    return;
  }
  file.forEachModule(sink, [&](const ir::Source& source, const ir::Module& module) {
    const std::vector<ir::Function> functions = module.functions();
    const std::vector<ir::Function> entries = entriesOf(module);
    const bool hasOtherCases = findAttributeCases(file, module, options, sink);
    if (((hasOtherCases || functions.empty()) && !namesCheck(source)) || (hasOtherCases && entries.empty())) return;
    const bool isNamed = entries.size() == 1 && entries[0].symbol() != "main";
    sink({isNamed ? file.idOf(entries[0]) : file.idOf(source), file.path(),
          functions.empty() ? source.firstLine : functions[0].location().line,
          [&](CaseResult& result) { runModule(module, options, result); }});
  });
}

}  // namespace assay
