#include "harness/diff/backend.h"

#include "harness/diff/counterexample.h"
#include "harness/diff/divergence.h"

namespace assay {

std::optional<Trial> compareWithBackend(Backend& backend, ir::Function function, CompareOptions options,
                                        CaseResult& result) {
  // Each further crash or hang would cost a restart or the whole time limit.
  std::optional<Error> fatal;
  Tensors lastInputs;
  options.engine = [&](ir::Function entry, const Tensors& inputs) {
    if (fatal) throw Error(*fatal);
    lastInputs = inputs;
    try {
      return backend.run(entry, inputs);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::limit || error.kind == ErrorKind::internal) fatal = error;
      throw;
    }
  };
  std::optional<Trial> finding = compareFunctions(function, function, options, result);
  if (finding) explainFailure(backend, function, *finding, options.run, result);
  if (result.status == Status::fail) return finding;
  if (!fatal) return std::nullopt;
  recordError(*fatal, result);
  Trial last = attemptOn(options.engine, function, lastInputs, options.run);
  last.inputs = lastInputs;
  last.kind = reports::statusName(result.status);
  last.text = result.reason;
  result.detail += counterexampleText(last);
  return last.before.error ? std::nullopt : std::optional(std::move(last));
}

}  // namespace assay
