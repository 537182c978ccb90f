// Every function with a body as a case, run on generated inputs.
#include "checkers/diagnostics.h"
#include "harness/inputs/search.h"
#include "harness/suite/cases/kinds.h"
#include "harness/suite/cases/run_lines.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/source.h"
#include "interpreter/value/cause.h"

namespace assay {
namespace {

void judgeSearch(InputSearch& search, CaseResult& result) {
  const bool ran = !search.found().empty();
  if (ran) search.coverBranches();
  result.ops = search.usage();

  const std::optional<Error> wrong = search.wrongDeclaration();
  const std::optional<Error>& obstacle = search.obstacle();
  if (obstacle && obstacle->kind == ErrorKind::internal) return recordError(*obstacle, result);
  if (wrong) return recordError(*wrong, result);
  // On one input an op may lack only a corner, and that does not undo a run of every branch on another.
  if (obstacle && (!ran || !search.unreached().empty())) return recordError(*obstacle, result);
  if (ran) {
    const size_t missed = search.unreached().size();
    if (missed > 0) result.reason = concat("no input reached ", counted(missed, "block"));
    return;
  }
  const Error& error = *search.bestError();
  recordError(error, result);
  if (error.kind == ErrorKind::invalid) return;
  result.status = Status::inconclusive;
  result.detail = concat("no input was found in ", search.tries(), search.tries() == 1 ? " try" : " tries",
                         "; the one that got furthest gave\n", result.detail);
}

void surveyFunction(ir::Function function, const RunOptions& options, CaseResult& result) {
  auto program = std::make_unique<Program>(builtinOps());
  program->verifyFunction(function);
  InputSearch search(function, options, std::move(program));
  if (search.findFirst() || search.bestError()->cause != Cause::uninitialized) {
    return judgeSearch(search, result);
  }
  InputSearch withState(function, options);
  withState.presetState();
  withState.findFirst();
  judgeSearch(withState, result);
}

}  // namespace

void findSurveyCases(const std::string& path, const CaseOptions& options, const CaseSink& sink) {
  CaseFile file(path, options);
  for (const ir::Source& part : ir::splitSource(file.source())) {
    const bool isSkipped = expectsError(part);
    const CaseSink skipping = [&](const Case& testCase) {
      sink(excusedCase(testCase.id, testCase.file, testCase.line, "the module expects an error"));
    };
    const CaseSink& out = isSkipped ? skipping : sink;
    file.withModule(part, out, [&](const ir::Module& module) {
      for (const ir::Function function : module.functions()) {
        out({file.idOf(function), file.path(), function.location().line,
             [&](CaseResult& result) { surveyFunction(function, options.run, result); }});
      }
    });
  }
}

}  // namespace assay
