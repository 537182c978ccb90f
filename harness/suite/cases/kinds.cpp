#include "harness/suite/cases/kinds.h"

#include <llvm/Support/FileSystem.h>
#include <re2/re2.h>

#include "checkers/dead_directives.h"
#include "harness/suite/lit/script.h"

namespace assay {

void findCases(const std::string& path, const CaseOptions& options, const CaseSink& sink) {
  if (llvm::sys::fs::is_directory(path)) return sink(folderCase(path, options));
  CaseFile file(path, options);
  bool found = false;
  std::vector<std::string> warnings;  // on the file, which its first case carries
  const CaseSink counting = [&](Case testCase) {
    if (!std::exchange(found, true) && !warnings.empty()) {
      testCase.run = [&warnings, run = std::move(testCase.run)](CaseResult& result) {
        result.warnings = warnings;
        run(result);
      };
    }
    sink(testCase);
  };
  // A file can be of several kinds. One of no kind is parsed all the same, so that a broken file shows.
  static const RE2 kRunsAssay(R"(RUN:.*\bassay\s)", RE2::Latin1);
  static const RE2 kAttribute(R"(\bassay\.\w+\s*[=,}])", RE2::Latin1);
  const re2::StringPiece text(file.source().text.data(), file.source().text.size());
  const bool checksItself = isSelfChecking(file);
  const bool runsLines = lit::hasRunLines(file.source()) && (!checksItself || RE2::PartialMatch(text, kRunsAssay));
  if (!runsLines && !checksItself && !file.source().isBytecode()) warnings = findDeadDirectives(file.source(), {});
  if (runsLines && options.backend) {
    counting(settledCase(path, path, 0, Status::skipped, "RUN lines do not test a backend"));
  } else if (runsLines) {
    counting(runLinesCase(file, options));
  }
  if (checksItself) {
    findSelfCheckingCases(file, options, counting);
  } else if (!runsLines || RE2::PartialMatch(text, kAttribute)) {
    findAttributeCases(file, options, counting);
  }
  if (!found) counting(settledCase(path, path, 0, Status::skipped, "the file holds no case"));
}

}  // namespace assay
