#include "harness/suite/cases/backend.h"

#include <algorithm>

#include "harness/diff/divergence.h"
#include "harness/engines/backend.h"
#include "harness/engines/interpreter.h"
#include "harness/engines/replay.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

// What the oracle makes of a function. That it cannot run it does not keep a backend from passing.
struct OracleRun {
  // Notes the ops that the function reaches.
  OracleRun(ir::Function entry, const Tensors& inputs, const RunOptions& options, CaseResult& result) {
    try {
      outputs = runForCase(entry, adoptInputs(entry, inputs), options, result);
    } catch (const Error& error) {
      if (isOptionalFailure(error) || error.kind == ErrorKind::undefined) openError = error;
    }
  }

  // Marks what is open in a backend's results.
  void lendMarks(Tensors& got) const {
    for (size_t i = 0; i < std::min(got.size(), outputs.size()); ++i) {
      if (got[i].shape() == outputs[i].shape()) copyMarks(outputs[i], got[i]);
      if (coversShape(outputs[i].worstMark())) addMark(got[i], outputs[i].worstMark());
    }
  }

  Tensors outputs;
  std::optional<Error> openError;  // one that a backend may raise or not
};

// For results that miss a case's own tolerance. A miss that the oracle can explain is no proof of a fault.
// `computed` is the function that gave them, and `entry` the one that the reader knows.
void judgeMiss(ir::Function entry, ir::Function computed, const Tensors& inputs, const Tensors& got,
               const std::function<bool(const Tensors&)>& passes, const CaseOptions& options, CaseResult& result) {
  Replay replay(got);
  ModuleCache cache;
  const Trial trial = attemptOn(replay, computed, inputs, options.run, cache);
  if (trial.before.error) return;
  if (trial.isFinding()) {
    const reports::Divergence divergence = findDivergence(*options.backend, entry, trial, options.run);
    recordDivergence(divergence, result);
    if (mayHaveDrifted(entry, trial, divergence, cache)) recordDrift(result);
  } else if ((trial.agreement == Agreement::identical || trial.agreement == Agreement::open) &&
             std::ranges::any_of(trial.before.results, holdsUnspecified) && passes(trial.before.results)) {
    result.status = Status::inconclusive;
    result.reason += "; but the value is unspecified";
  } else if (passes(trial.before.results)) {
    result.status = Status::inconclusive;
    result.reason += trial.agreement == Agreement::quantization ? "; quantization noise can explain that"
                     : trial.agreement == Agreement::excused    ? "; nothing is promised for such special inputs"
                                                                : "; rounding can explain that";
  } else {
    result.detail += concat(entry.location(), ": note: assay agrees with the backend, not with the case\n");
  }
}

// A constant, or a call that only fetches constants. Expected values are such, and must not pass through the backend.
bool isLiteral(ir::Op op) {
  const ir::Function callee = op.operands().empty() ? calleeOf(op) : ir::Function();
  if (!callee) return isConstant(op);
  return std::ranges::all_of(callee.nestedOps(),
                             [](ir::Op inner) { return isConstant(inner) || factsOf(inner).is(Fact::terminator); });
}

// Returns whether the backend computed anything.
bool runChecks(ir::Function entry, const CaseOptions& options, CaseResult& result) {
  Program(builtinOps()).verifyFunction(entry);
  std::vector<ir::Op> computing;
  std::vector<ir::Op> checking;
  for (const ir::Op op : ir::straightLine(entry)) {
    if (!isCheck(op)) computing.push_back(op);
    if (isCheck(op) || isLiteral(op)) checking.push_back(op);
  }
  const ir::Slice checks = ir::slice(entry, checking, {}, isConstant);
  if (checks.inputs.empty()) return false;
  const ir::Slice computation = ir::slice(entry, computing, checks.inputs, isConstant);
  const ir::Function compute = computation.entry;
  const ir::Function check = checks.entry;
  const auto errorIn = [&](const Tensors& values) -> std::optional<Error> {
    try {
      Interpreter().run(check, adoptInputs(check, values), options.run);
      return std::nullopt;
    } catch (Error& error) {
      Error plain(error.kind == ErrorKind::invalid ? ErrorKind::contradiction : error.kind, error.summary());
      plain.isOptional = error.isOptional;
      return plain;
    }
  };
  const OracleRun oracle(compute, {}, options.run, result);
  Tensors got;
  try {
    got = options.backend->run(compute, {}, options.run);
    if (std::optional<Error> error = errorIn(got)) throw std::move(*error);
  } catch (Error& error) {
    error.location = entry.location();
    if (oracle.openError && error.kind != ErrorKind::unsupported) {
      recordOptional(*oracle.openError, result);
      return true;
    }
    recordError(error, result);
    if (error.kind == ErrorKind::check) {
      judgeMiss(
          entry, compute, {}, got,
          [&](const Tensors& values) {
            const std::optional<Error> miss = errorIn(values);
            return !miss || miss->isOptional;
          },
          options, result);
    }
  }
  return true;
}

}  // namespace

void judgeOnBackend(ir::Function entry, const Expectation& expectation, const CaseOptions& options,
                    CaseResult& result) {
  Program(builtinOps()).verifyFunction(entry);
  const Tensors inputs = adoptInputs(entry, expectation.inputs);
  if (expectation.isUndefined) {
    result.status = Status::skipped;
    result.excused = true;
    result.reason = "the program has undefined behaviour, so a backend may do anything";
    return;
  }
  const OracleRun oracle(entry, expectation.inputs, options.run, result);
  if (oracle.openError && expectation.error) return recordOptional(*oracle.openError, result);
  for (const Tensor& output : expectation.outputs) {
    if (output.type() == dtype::string && !canCarry(output)) unsupported("a .npy file cannot hold an expected string");
  }
  Tensors got;
  try {
    got = options.backend->run(entry, inputs, options.run);
  } catch (const Error& error) {
    if (oracle.openError && error.kind != ErrorKind::unsupported) return recordOptional(*oracle.openError, result);
    // Each engine words its errors in its own way, so any message will do.
    if (!expectation.error || error.kind != ErrorKind::runtime) recordError(error, result);
    return;
  }
  if (expectation.error) {
    recordError(Error(ErrorKind::check, "the program ran, but should raise an error", entry.location()), result);
    result.setKind(FindingKind::missingError);
    return;
  }
  Tensors marked = got;
  oracle.lendMarks(marked);
  judgeOutputs(entry, marked, expectation, result);
  if (result.status != Status::fail) return;
  if (oracle.openError) return recordOptional(*oracle.openError, result);
  const auto passes = [&](const Tensors& outputs) {
    return std::ranges::equal(outputs, expectation.outputs, [&](const Tensor& output, const Tensor& want) {
      const std::optional<Mismatch> mismatch = compareTensors(output, want, expectation.tolerance);
      return !mismatch || mismatch->isExcused;
    });
  };
  judgeMiss(entry, entry, inputs, got, passes, options, result);
}

void runChecksOnBackend(const ir::Module& module, const std::vector<ir::Function>& entries, const CaseOptions& options,
                        CaseResult& result) {
  int64_t outside = std::ranges::count_if(module.root().nestedOps(), isCheck);
  for (const ir::Function entry : entries) outside -= std::ranges::count_if(ir::straightLine(entry), isCheck);
  if (outside > 0) unsupported("a backend cannot be held to a check inside a region or a called function");
  bool computed = false;
  for (const ir::Function entry : entries) {
    computed = runChecks(entry, options, result) || computed;
    if (result.status != Status::pass) return;
  }
  if (computed) return;
  result.status = Status::skipped;
  result.excused = true;
  result.reason = "the module checks no value that a backend would compute";
}

}  // namespace assay
