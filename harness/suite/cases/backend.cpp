#include "harness/suite/cases/backend.h"

#include <algorithm>

#include "harness/diff/divergence.h"
#include "harness/engines/backend.h"
#include "harness/engines/interpreter.h"
#include "harness/inputs/entry.h"
#include "interpreter/rewrite/slice.h"

namespace assay {
namespace {

// Gives what the backend has given already.
class Replay : public Engine {
 public:
  explicit Replay(Tensors results) : results_(std::move(results)) {}

  std::string name() const override { return "replay"; }
  Tensors run(ir::Function /*entry*/, const Tensors& /*inputs*/, const RunOptions& /*options*/) override {
    return results_;
  }

 private:
  Tensors results_;
};

// Notes the ops that the function reaches. That the oracle cannot run it does not keep a backend from passing.
void noteOps(ir::Function entry, const Tensors& inputs, const RunOptions& options, CaseResult& result) try {
  runForCase(entry, adoptInputs(entry, inputs), options, result);
} catch (const Error&) {
  return;
}

// For results that miss a case's own tolerance. A miss that the oracle can explain is no proof of a fault.
// `computed` is the function that gave them, and `entry` the one that the reader knows.
void judgeMiss(ir::Function entry, ir::Function computed, const Tensors& inputs, const Tensors& got,
               const std::function<bool(const Tensors&)>& passes, const CaseOptions& options, CaseResult& result) {
  Replay replay(got);
  ModuleCache cache;
  const Trial trial = attemptOn(replay, computed, inputs, options.run, cache);
  if (trial.before.error) return;
  if (trial.agreement == Agreement::wrong || trial.agreement == Agreement::special) {
    const reports::Divergence divergence = findDivergence(*options.backend, entry, trial, options.run);
    recordDivergence(divergence, result);
    if (mayHaveDrifted(entry, trial, divergence, cache)) recordDrift(result);
  } else if (trial.agreement == Agreement::identical && std::ranges::any_of(trial.before.results, holdsUnspecified)) {
    result.status = Status::inconclusive;
    result.reason += "; but the value is unspecified";
  } else if (passes(trial.before.results)) {
    result.status = Status::inconclusive;
    result.reason += trial.agreement == Agreement::quantization ? "; quantization noise can explain that"
                                                                : "; rounding can explain that";
  } else {
    result.detail += concat(entry.location(), ": note: assay agrees with the backend, not with the case\n");
  }
}

// A constant, or a call that only fetches constants. Expected values are such, and must not pass through the backend.
bool isLiteral(ir::Op op) {
  if (op.name() != "func.call" || !op.operands().empty()) return ir::isConstant(op);
  const ir::Op callee = op.lookup(op.attribute("callee"));
  return callee && std::ranges::all_of(callee.nestedOps(), [](ir::Op inner) {
           return ir::isConstant(inner) || inner.name().ends_with(".return");
         });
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
  const ir::Slice checks = ir::slice(entry, checking, {});
  if (checks.inputs.empty()) return false;
  const ir::Slice computation = ir::slice(entry, computing, checks.inputs);
  const ir::Function compute = computation.entry;
  const ir::Function check = checks.entry;
  const auto errorIn = [&](const Tensors& values) -> std::optional<Error> {
    try {
      Interpreter().run(check, adoptInputs(check, values), options.run);
      return std::nullopt;
    } catch (Error& error) {
      return Error(error.kind == ErrorKind::invalid ? ErrorKind::contradiction : error.kind, error.summary());
    }
  };
  noteOps(compute, {}, options.run, result);
  Tensors got;
  try {
    got = options.backend->run(compute, {}, options.run);
    if (std::optional<Error> error = errorIn(got)) throw std::move(*error);
  } catch (Error& error) {
    error.location = entry.location();
    recordError(error, result);
    if (error.kind == ErrorKind::check) {
      judgeMiss(entry, compute, {}, got, [&](const Tensors& values) { return !errorIn(values); }, options, result);
    }
  }
  return true;
}

}  // namespace

void judgeOnBackend(ir::Function entry, const Expectation& expectation, const CaseOptions& options,
                    CaseResult& result) {
  Program(builtinOps()).verifyFunction(entry);
  const Tensors inputs = adoptInputs(entry, expectation.inputs);
  noteOps(entry, expectation.inputs, options.run, result);
  for (const Tensor& output : expectation.outputs) {
    if (output.type() == dtype::string && !canCarry(output)) unsupported("a .npy file cannot hold an expected string");
  }
  Tensors got;
  try {
    got = options.backend->run(entry, inputs, options.run);
  } catch (const Error& error) {
    // Each engine words its errors in its own way, so any message will do.
    if (!expectation.error || error.kind != ErrorKind::runtime) recordError(error, result);
    return;
  }
  if (expectation.error) {
    recordError(Error(ErrorKind::check, "the program ran, but should raise an error", entry.location()), result);
    result.finding->kind = FindingKind::missingError;
    return;
  }
  judgeOutputs(entry, got, expectation, result);
  if (result.status != Status::fail) return;
  const auto passes = [&](const Tensors& outputs) {
    return std::ranges::equal(outputs, expectation.outputs, [&](const Tensor& output, const Tensor& want) {
      return output.unspecified() || !compareTensors(output, want, expectation.tolerance);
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
