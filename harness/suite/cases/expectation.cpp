#include "harness/suite/cases/expectation.h"

#include "checkers/shape_trace.h"
#include "harness/inputs/entry.h"
#include "harness/suite/cases/backend.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/ir/origin.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/outputs.h"
#include "reports/errors.h"
#include "reports/finding.h"

namespace assay {
namespace {

constexpr size_t kTraceLines = 40;
constexpr double kTraceSeconds = 0.5;

std::optional<ir::Copy> returningArguments(ir::Function entry, const Expectation& expectation) {
  if (expectation.finalArguments.empty()) return std::nullopt;
  verify(!expectation.error, "the case expects an error, so what it expects of an argument would check nothing");
  Program(builtinOps()).verifyFunction(entry);
  std::vector<ir::Output> arguments;
  for (const size_t position : expectation.finalArguments) {
    verify(entry.argumentTypes().at(position)->form == Type::Form::buffer, "argument ", position,
           " is no memref, so nothing can be expected of it");
    arguments.push_back({ir::Output::Kind::argument, position});
  }
  return ir::withOutputs(entry, resultsAnd(entry, arguments));
}

void runAndJudge(ir::Function entry, const Expectation& expectation, const RunOptions& options, CaseResult& result) {
  CallerMemory memory{.spread = expectation.spreadsBuffers};
  try {
    const Tensors outputs = runForCase(entry, adoptInputs(entry, expectation.inputs), options, result, &memory);
    if (expectation.error) {
      const char* due = expectation.isUndefined ? "have undefined behaviour" : "raise an error";
      recordError({ErrorKind::check, concat("the program ran, but should ", due), entry.location()}, result);
      result.setKind(FindingKind::missingError);
      return;
    }
    judgeOutputs(entry, outputs, expectation, result);
  } catch (Error& error) {
    if (isOptionalFailure(error)) return recordOptional(error, result);
    const bool isExpected =
        expectation.error && error.kind == (expectation.isUndefined ? ErrorKind::undefined : ErrorKind::runtime);
    if (isExpected) {
      if (error.summary().find(*expectation.error) != std::string::npos) return;
      error.message += concat("; but the error should contain ", quoted(*expectation.error));
    } else if (expectation.error && error.kind == ErrorKind::undefined) {
      error.message += "; no engine need raise an error there, so it takes assay.undefined and not assay.error";
    }
    recordError(error, result);
    if (isExpected) result.setKind(FindingKind::wrongError);
  }
}

}  // namespace

bool isOptionalFailure(const Error& error) { return error.isOptional && reports::statusOf(error.kind) == Status::fail; }

void recordOptional(const Error& error, CaseResult& result) {
  recordError(error, result);
  result.status = Status::inconclusive;
  result.finding.reset();
  if (error.isOptional) result.reason += "; but that rests on an unspecified value";
}

void judgeOutputs(ir::Function entry, const Tensors& outputs, const Expectation& expectation, CaseResult& result) {
  if (outputs.size() != expectation.outputs.size()) {
    throw Error(ErrorKind::check,
                concat("got ", counted(outputs.size(), "result"), ", want ", expectation.outputs.size()),
                entry.location());
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<Mismatch> mismatch = compareTensors(outputs[i], expectation.outputs[i], expectation.tolerance);
    if (!mismatch) continue;
    const std::vector<size_t>& finals = expectation.finalArguments;
    const size_t fromEnd = outputs.size() - i;
    const std::string name =
        fromEnd > finals.size() ? concat("result ", i) : concat("argument ", finals[finals.size() - fromEnd]);
    const bool excused = mismatch->isExcused;
    const std::string which = concat(name, excused ? ", which is unspecified: " : ": ");
    result.detail +=
        concat(entry.location(), ": error: ", which, mismatch->text(), reports::notesText(ir::resultNotes(entry, i)));
    if (result.status == Status::fail && !excused) {
      result.reason += concat("; ", name, " differs too");
      if (mismatch->differing > 0) result.otherMismatches.push_back(reports::valueMismatch(i, *mismatch));
    }
    if (result.status == Status::fail || (excused && result.status == Status::inconclusive)) continue;
    result.status = excused ? Status::inconclusive : Status::fail;
    result.reason = which + mismatch->summary;
    result.mismatch.reset();
    if (!excused) {
      result.setFinding({.kind = mismatch->differing > 0 ? FindingKind::wrongValue : FindingKind::wrongShape,
                         .location = entry.location(),
                         .value = Observable{.position = i}});
    }
    if (mismatch->differing == 0) continue;
    result.reason +=
        concat("; first at ", mismatch->first.index, ": got ", mismatch->first.got, ", want ", mismatch->first.want);
    result.mismatch = reports::valueMismatch(i, *mismatch);
  }
}

void judge(ir::Function entry, Expectation expectation, const CaseOptions& options, CaseResult& result) {
  const std::optional<ir::Copy> returning = returningArguments(entry, expectation);
  if (returning) entry = returning->function;
  if (options.backend) return judgeOnBackend(entry, expectation, options, result);
  runAndJudge(entry, expectation, options.run, result);
  if (result.status == Status::fail)
    result.trace = traceOfRun(entry, adoptInputs(entry, std::move(expectation.inputs)), options.run);
}

std::string traceOfRun(ir::Function entry, Tensors inputs, RunOptions options) {
  ShapeTracer tracer;
  options.observer = &tracer;
  options.maxSeconds = kTraceSeconds;
  std::string ending;
  try {
    Program(builtinOps()).run(entry, std::move(inputs), std::move(options));
  } catch (const Error& error) {
    ending = concat("line ", error.location.line, ": ", error.summary(), "\n");
  }
  const std::vector<ValueTrace> traces = tracer.traces();
  std::string text = traces.size() > kTraceLines ? "...\n" : "";
  for (size_t i = traces.size() - std::min(traces.size(), kTraceLines); i < traces.size(); ++i) {
    const ValueTrace& trace = traces[i];
    text += concat("line ", trace.op.location().line, ": ", trace.op.name(), " ", trace.role, " ", trace.position, ": ",
                   trace.seen, trace.seen == trace.declared ? "" : ", declared " + trace.declared, "\n");
  }
  return text + ending;
}

}  // namespace assay
