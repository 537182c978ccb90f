// Lit-style cases: a file's RUN lines are one case.
#include "harness/suite/cases/run_lines.h"

#include "harness/suite/cases/kinds.h"
#include "harness/suite/lit/runner.h"

namespace assay {

Case excusedCase(std::string id, std::string file, int line, std::string reason) {
  return {std::move(id), std::move(file), line, [reason = std::move(reason)](CaseResult& result) {
            result.status = Status::skipped;
            result.reason = reason;
            result.excused = true;
          }};
}

void expectFailure(bool failedByItself, CaseResult& result) {
  if (result.status == Status::pass) {
    recordError({ErrorKind::check, "passes, but is marked XFAIL", {result.file, result.line, 1}}, result);
  } else if (failedByItself) {
    result = {.id = result.id,
              .file = result.file,
              .line = result.line,
              .reason = "fails, as XFAIL expects",
              .warnings = result.warnings};
  }
}

void recordDeadDirectives(const std::vector<Error>& dead, CaseResult& result) {
  if (dead.empty()) return;
  if (result.status == Status::pass || result.status == Status::skipped) {
    recordError(dead[0], result);
    result.detail.clear();
  }
  for (const Error& error : dead) result.detail += error.diagnostic();
}

Case runLinesCase(CaseFile& file, const CaseOptions& options) {
  if (options.backend) return excusedCase(file.path(), file.path(), 0, "RUN lines do not test a backend");
  return {file.path(), file.path(), 0, [source = file.source(), &options](CaseResult& result) {
            const lit::Test test(source, options);
            if (const auto& skip = test.script().skip) {
              result.line = skip->line;
              return excusedCase("", "", 0, skip->text).run(result);
            }
            const bool failedByItself = lit::runWithRunner(test, source, options, result);
            if (test.script().expectsFailure) expectFailure(failedByItself, result);
            if (!test.isIllFormed()) recordDeadDirectives(findDeadDirectives(source, test.readers()), result);
          }};
}

}  // namespace assay
