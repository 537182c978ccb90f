#include "harness/suite/cases/checks.h"

#include <algorithm>
#include <map>

#include "harness/engines/interpreter.h"
#include "harness/inputs/flow.h"
#include "harness/suite/cases/backend.h"
#include "harness/suite/cases/expectation.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/ops/check/expect.h"
#include "interpreter/rewrite/lone_op.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

class CheckWatcher : public check::Listener {
 public:
  explicit CheckWatcher(const std::vector<ir::Op>& checks) {
    for (const ir::Op op : checks) {
      if (mayGuard(op)) guarded_[op.operands()[0].impl()];
    }
  }

  // A check of a truth in a branch that is not taken has been judged if it would have failed there: it says that the
  // branch is not taken.
  bool isHeldGuard(ir::Op op) const {
    const Tensor value = mayGuard(op) ? guarded_.at(op.operands()[0].impl()) : Tensor();
    if (!value || isOpen(value) || !reached.contains(op.parent().impl())) return false;
    try {
      Interpreter().run(*ir::buildFunctionAt(op, {std::string(op.name()), {value.type()}}), {value}, {});
    } catch (const Error& error) {
      return error.kind == ErrorKind::check;
    }
    return false;
  }

  void onValue(ir::Value value, const Tensor& tensor) override {
    if (const auto found = guarded_.find(value.impl()); found != guarded_.end()) found->second = tensor;
  }

  void onOp(ir::Op op, std::span<const Tensor* const> /*operands*/) override {
    if (!guarded_.empty() && factsOf(op).is(Fact::branch)) reached.insert(op.impl());
    if (!isCheck(op)) return;
    reached.insert(op.impl());
    last_ = op;
  }

  void onOpenCheck(Error error) override {
    if (doubt) return;
    error.op = last_.name();
    error.location = last_.location();
    error.message += ", but the value is unspecified";
    doubt = std::move(error);
  }

  std::set<void*> reached;
  std::optional<Error> doubt;  // the first

 private:
  static bool mayGuard(ir::Op op) {
    return op.operands().size() == 1 && op.attributes().empty() && factsOf(op.parent()).is(Fact::branch);
  }

  std::map<void*, Tensor> guarded_;
  ir::Op last_;
};

int weightOf(Status status) {
  switch (status) {
    case Status::pass:
      return 0;
    case Status::skipped:
      return 1;
    case Status::inconclusive:
      return 2;
    case Status::fail:
      return 4;
    case Status::crash:
      return 5;
    default:
      return 3;
  }
}

}  // namespace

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

std::set<std::string> withCallees(const ir::Module& module, std::set<std::string> names) {
  std::vector<ir::Op> waiting;
  for (const ir::Function function : module.functions()) {
    if (names.contains(std::string(function.symbol()))) waiting.push_back(function);
  }
  while (!waiting.empty()) {
    const std::vector<ir::Op> ops = waiting.back().nestedOps();
    waiting.pop_back();
    for (const ir::Op op : ops) {
      const ir::Function callee = calleeOf(op);
      if (callee && names.emplace(callee.symbol()).second) waiting.push_back(callee);
    }
  }
  return names;
}

std::vector<ir::Op> checksOutside(const ir::Module& module, const std::set<std::string>& names) {
  std::set<void*> inside;
  for (const ir::Function function : module.functions()) {
    if (!names.contains(std::string(function.symbol()))) continue;
    for (const ir::Op op : function.nestedOps()) inside.insert(op.impl());
  }
  std::vector<ir::Op> checks = module.root().nestedOps();
  std::erase_if(checks, [&](ir::Op op) { return !isCheck(op) || inside.contains(op.impl()); });
  return checks;
}

void runChecks(const ir::Module& module, const std::set<std::string>& elsewhere, const CaseOptions& options,
               CaseResult& result) {
  const std::vector<ir::Function> entries = entriesOf(module);
  if (options.backend) return runChecksOnBackend(module, entries, options, result);
  std::vector<ir::Op> missed = checksOutside(module, elsewhere);
  CheckWatcher watcher(missed);
  RunOptions watched = options.run;
  watched.observer = &watcher;
  for (const ir::Function entry : entries) {
    CaseResult part{.line = result.line};
    try {
      runForCase(entry, {}, watched, part);
    } catch (const Error& error) {
      isOptionalFailure(error) ? recordOptional(error, part) : recordError(error, part);
      if (part.status == Status::fail) part.trace = traceOfRun(entry, {}, options.run);
    }
    mergeResult(std::move(part), result);
    if (result.status == Status::fail || result.status == Status::limit) return;
  }
  if (result.status != Status::pass) return;

  std::erase_if(missed, [&](ir::Op op) { return watcher.reached.contains(op.impl()) || watcher.isHeldGuard(op); });
  if (!missed.empty()) {
    recordError({ErrorKind::invalid, "this check never ran", missed[0].location()}, result);
    for (const ir::Op op : std::span(missed).subspan(1))
      result.detail += concat(op.location(), ": error: this check never ran\n");
  } else if (watcher.doubt) {
    recordError(*watcher.doubt, result);
    result.status = Status::inconclusive;
  } else if (entries.empty()) {
    result.status = Status::skipped;
    result.reason = "the module has no entry that runs without arguments";
    result.excused = true;
  }
}

void mergeResult(CaseResult part, CaseResult& whole) {
  if (weightOf(part.status) > weightOf(whole.status)) {
    part.id = whole.id;
    part.file = whole.file;
    std::swap(part, whole);
  }
  for (const auto& [op, types] : part.ops) whole.ops[op].insert(types.begin(), types.end());
  for (const std::string& warning : part.warnings) {
    if (std::ranges::count(whole.warnings, warning) == 0) whole.warnings.push_back(warning);
  }
}

}  // namespace assay
