#include "harness/diff/divergence.h"

#include <algorithm>
#include <chrono>
#include <unordered_map>

#include "harness/inputs/entry.h"
#include "harness/suite/cases/kinds.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/read/load.h"
#include "interpreter/rewrite/slice.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kDeepestCall = 16;

struct Divergence {
  ir::Op op;             // none if no op was found
  bool isAlone = false;  // the op is wrong by itself, not just after the ops before it
  std::string text;      // one line, which says what was tried if no op was found
};

// What all the runs of one search share.
struct Quest {
  Backend& backend;
  const RunOptions& options;
  bool wantsSpecial;  // the finding needs special values, so an op's difference may too
  Clock::time_point start = Clock::now();

  bool isLate() const { return std::chrono::duration<double>(Clock::now() - start).count() > options.maxSeconds; }
};

// Keeps the first tensor that each of some values takes.
class ValueRecorder : public Observer {
 public:
  void watch(const std::vector<ir::Value>& values) {
    for (const ir::Value value : values) tensors_[value.impl()];
  }
  void onValue(ir::Value value, const Tensor& tensor) override {
    const auto found = tensors_.find(value.impl());
    if (found != tensors_.end() && !found->second) found->second = tensor;
  }
  Tensor operator[](ir::Value value) const {
    const auto found = tensors_.find(value.impl());
    return found == tensors_.end() ? Tensor() : found->second;
  }

 private:
  std::unordered_map<void*, Tensor> tensors_;
};

ir::Function calleeOf(ir::Op op) {
  const bool isCall = op.name() == "func.call" || (op.dialect() == "tf" && op.name().ends_with("Call"));
  const ir::Attribute symbol = isCall ? op.attribute(op.dialect() == "tf" ? "f" : "callee") : ir::Attribute();
  const ir::Op callee = symbol ? op.lookup(symbol) : ir::Op();
  return callee && callee.name() == "func.func" ? ir::Function(callee) : ir::Function();
}

bool isQuantized(ir::Function entry) {
  const auto quantized = [](ir::Value value) { return value.type().element.is(kQuantized); };
  return std::ranges::any_of(entry.parent().nestedOps(),
                             [&](ir::Op op) { return std::ranges::any_of(op.results(), quantized); });
}

class Search {
 public:
  Search(const Quest& quest, ir::Function function, int depth)
      : quest_(quest), function_(function), depth_(depth), ops_(ir::straightLine(function)) {
    std::erase_if(ops_, isCheck);
  }

  Divergence run(const Tensors& inputs) {
    if (ops_.empty()) return {.text = "the function is not a straight line of ops"};
    record(inputs);
    for (size_t at = 0; at < ops_.size(); ++at) {
      const std::optional<std::string> fault = faultOf(at, at);
      if (!fault) continue;
      const Divergence inner = searchCallee(ops_[at]);
      return inner.op ? inner : Divergence{ops_[at], true, "it is wrong alone, on the oracle's inputs: " + *fault};
    }
    const std::string tried = concat(counted(agreeing_, "op"), " agree", agreeing_ == 1 ? "s" : "", " alone",
                                     untried_ > 0 ? concat(" and ", untried_, " could not be tried") : "");
    for (size_t at = 1; at < ops_.size(); ++at) {
      if (const auto fault = faultOf(0, at)) return {ops_[at], false, "it is wrong after the ops before it: " + *fault};
    }
    return {.text = tried + (quest_.isLate() ? ", when the time ran out (--timeout)" : ", and no prefix is wrong")};
  }

 private:
  void record(const Tensors& inputs) {
    values_.watch(function_.regions()[0].blocks()[0].arguments());
    for (const ir::Op op : ops_) {
      values_.watch(op.operands());
      values_.watch(op.results());
    }
    RunOptions options = quest_.options;
    options.observer = &values_;
    try {
      Program(builtinOps()).run(function_, adoptInputs(function_, inputs), options);
    } catch (const Error&) {
      return;  // The ops before the error can still be tried.
    }
  }

  std::optional<Tensors> tensorsOf(const std::vector<ir::Value>& values) const {
    Tensors tensors;
    for (const ir::Value value : values) tensors.push_back(values_[value]);
    return std::ranges::all_of(tensors, canCarry) ? std::optional(tensors) : std::nullopt;
  }

  // What is wrong with the results of the op at `last`, when the backend runs the ops from `first` to it.
  std::optional<std::string> faultOf(size_t first, size_t last) {
    std::vector<ir::Value> results = ops_[last].results();
    std::erase_if(results, [&](ir::Value value) { return value.users().empty() || !canCarry(values_[value]); });
    if (ir::isConstant(ops_[last]) || results.empty()) return std::nullopt;
    const Trial trial = tryOps(std::span(ops_).subspan(first, last - first + 1), results);
    const bool compared = trial.standing == Trial::Standing::compared;
    const bool differs =
        trial.agreement == Agreement::wrong || (trial.agreement == Agreement::special && quest_.wantsSpecial);
    if (compared && differs)
      return trial.after.error ? trial.after.error->message.substr(0, trial.after.error->message.find('\n'))
                               : trial.text;
    ++(compared ? agreeing_ : untried_);
    return std::nullopt;
  }

  Trial tryOps(std::span<const ir::Op> ops, const std::vector<ir::Value>& results) const try {
    if (quest_.isLate()) return {Trial::Standing::stuck};
    const ir::Slice slice = ir::slice(function_, ops, results);
    const std::optional<Tensors> inputs = tensorsOf(slice.inputs);
    if (!inputs) return {Trial::Standing::stuck};
    const ir::Module module = ir::load({"slice", slice.text});
    return attemptOn(std::bind_front(&Backend::run, &quest_.backend), findEntry(module, ""), *inputs, quest_.options);
  } catch (const Error&) {
    return {Trial::Standing::stuck};
  }

  Divergence searchCallee(ir::Op op) const {
    const ir::Function callee = calleeOf(op);
    if (!callee || depth_ == kDeepestCall) return {};
    const std::optional<Tensors> inputs = tensorsOf(op.operands());
    return inputs ? Search(quest_, callee, depth_ + 1).run(*inputs) : Divergence();
  }

  const Quest& quest_;
  ir::Function function_;
  int depth_;
  std::vector<ir::Op> ops_;
  ValueRecorder values_;
  size_t agreeing_ = 0;
  size_t untried_ = 0;
};

}  // namespace

Trial attemptOn(Engine engine, ir::Function entry, const Tensors& inputs, const RunOptions& options) {
  return Pair(entry, entry, builtinOps(), options, std::move(engine))
      .attempt(adoptInputs(entry, inputs), [](const Tensors& leaves) { return leaves; });
}

void explainFailure(Backend& backend, ir::Function entry, const Trial& finding, const RunOptions& options,
                    CaseResult& result) {
  const Quest quest{backend, options, finding.agreement == Agreement::special};
  const Divergence divergence = Search(quest, entry, 0).run(finding.before.arguments);
  if (!divergence.op) {
    result.detail += concat(entry.location(), ": note: no op was found to diverge: ", divergence.text, "\n");
  } else {
    result.op = divergence.op.name();
    result.line = divergence.op.location().line;
    result.detail += concat(divergence.op.location(), ": note: the first op that diverges is ", result.op, "; ",
                            divergence.text, "\n");
  }
  if (divergence.isAlone || finding.kind != "wrong value" || !isQuantized(entry)) return;
  result.status = Status::inconclusive;
  result.reason += "; no op is wrong alone, so quantized values may just have drifted";
}

}  // namespace assay
