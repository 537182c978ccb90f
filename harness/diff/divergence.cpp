#include "harness/diff/divergence.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <unordered_map>

#include "harness/engines/backend.h"
#include "harness/engines/interpreter.h"
#include "harness/inputs/entry.h"
#include "harness/inputs/flow.h"
#include "interpreter/exec/caller_memory.h"
#include "interpreter/exec/writers.h"
#include "interpreter/ir/origin.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/rewrite/slice.h"

namespace assay {
namespace {

using reports::Divergence;
using Clock = std::chrono::steady_clock;

constexpr int kDeepestCall = 16;

// What all the runs of one search share.
struct Quest {
  Engine& backend;
  const RunOptions& options;
  const Leeway& leeway;
  bool wantsSpecial;  // the finding needs special values, so an op's difference may too
  Clock::time_point start = Clock::now();

  bool isLate() const { return std::chrono::duration<double>(Clock::now() - start).count() > options.maxSeconds; }
};

// The memrefs from outside that an op, or one inside it, takes.
std::vector<ir::Value> buffersInto(ir::Op op) {
  std::vector<ir::Op> users = op.nestedOps();
  users.push_back(op);
  std::vector<ir::Value> buffers;
  for (const ir::Op user : users) {
    for (const ir::Value value : user.operands()) {
      if (value.type().form == Type::Form::buffer && value.block().parent() == op.parent() &&
          std::ranges::count(buffers, value) == 0)
        buffers.push_back(value);
    }
  }
  return buffers;
}

// Keeps the first tensor that each of some values takes, and what memrefs hold when some ops are first reached.
class ValueRecorder : public Observer {
 public:
  void watch(const std::vector<ir::Value>& values) {
    for (const ir::Value value : values) tensors_[value.impl()];
  }
  void watch(ir::Op op, std::vector<ir::Value> buffers) { awaited_[op.impl()] = std::move(buffers); }
  void onValue(ir::Value value, const Tensor& tensor) override {
    const auto found = tensors_.find(value.impl());
    if (found != tensors_.end() && !found->second) found->second = tensor;
  }
  void onOp(ir::Op op, std::span<const Tensor* const> /*operands*/) override {
    const auto awaited = awaited_.extract(op.impl());
    if (!awaited) return;
    for (const ir::Value buffer : awaited.mapped()) contents_[{op.impl(), buffer.impl()}] = contentsOf((*this)[buffer]);
  }
  Tensor before(ir::Op op, ir::Value value) const {
    const auto found = contents_.find({op.impl(), value.impl()});
    return found == contents_.end() ? (*this)[value] : found->second;
  }
  Tensor operator[](ir::Value value) const {
    const auto found = tensors_.find(value.impl());
    return found == tensors_.end() ? Tensor() : found->second;
  }

 private:
  std::unordered_map<void*, Tensor> tensors_;
  std::unordered_map<void*, std::vector<ir::Value>> awaited_;
  std::map<std::pair<void*, void*>, Tensor> contents_;  // by op and memref
};

class Search {
 public:
  Search(const Quest& quest, ir::Function function, int depth)
      : quest_(quest), function_(function), depth_(depth), ops_(ir::straightLine(function)) {
    std::erase_if(ops_, isCheck);
  }

  Divergence run(const Tensors& inputs) {
    if (ops_.empty()) return {.location = function_.location(), .wasSearched = false};
    record(inputs);
    const auto blame = [](ir::Op op, Finding fault, bool isAlone) {
      fault.notes = ir::originNotes(op);
      return Divergence{op.location(), std::string(op.name()), std::move(fault), isAlone};
    };
    for (size_t at = 0; at < ops_.size(); ++at) {
      const std::optional<Finding> fault = faultOf(at, at);
      if (!fault) continue;
      const Divergence inner = searchCallee(ops_[at]);
      return inner.fault ? inner : blame(ops_[at], *fault, true);
    }
    Divergence none{.location = function_.location(), .agreeing = agreeing_, .untried = untried_};
    for (size_t at = 1; at < ops_.size(); ++at) {
      if (const std::optional<Finding> fault = faultOf(0, at)) return blame(ops_[at], *fault, false);
    }
    none.ranOutOfTime = quest_.isLate();
    return none;
  }

 private:
  void record(const Tensors& inputs) {
    values_.watch(function_.regions()[0].blocks()[0].arguments());
    for (const ir::Op op : ops_) {
      values_.watch(op.operands());
      values_.watch(op.results());
      values_.watch(op, op == ops_[0] ? function_.regions()[0].blocks()[0].arguments() : buffersInto(op));
    }
    RunOptions options = quest_.options;
    options.observer = &values_;
    try {
      Interpreter().run(function_, adoptInputs(function_, inputs), options);
    } catch (const Error&) {
      return;  // The ops before the error can still be tried.
    }
  }

  std::optional<Tensors> tensorsOf(const std::vector<ir::Value>& values, ir::Op at) const {
    Tensors tensors;
    for (const ir::Value value : values) tensors.push_back(values_.before(at, value));
    return std::ranges::all_of(tensors, canCarry) ? std::optional(tensors) : std::nullopt;
  }

  // What is wrong with the results of the op at `last`, when the backend runs the ops from `first` to it.
  std::optional<Finding> faultOf(size_t first, size_t last) {
    std::vector<ir::Value> results = ops_[last].results();
    std::erase_if(results, [&](ir::Value value) { return value.users().empty() || !canCarry(values_[value]); });
    for (const ir::Value buffer : buffersInto(ops_[last])) {
      if (!factsOf(ops_[last]).is(Fact::views) && mayWrite(builtinOps(), ops_[last], buffer)) results.push_back(buffer);
    }
    if (isConstant(ops_[last]) || results.empty()) return std::nullopt;
    const Trial trial = tryOps(std::span(ops_).subspan(first, last - first + 1), results);
    const bool compared = trial.standing == Trial::Standing::compared;
    const bool differs =
        trial.agreement == Agreement::wrong || (trial.agreement == Agreement::special && quest_.wantsSpecial);
    if (compared && differs) return trial.finding;
    ++(compared ? agreeing_ : untried_);
    return std::nullopt;
  }

  Trial tryOps(std::span<const ir::Op> ops, const std::vector<ir::Value>& results) const try {
    if (quest_.isLate()) return {Trial::Standing::stuck};
    const ir::Slice slice = ir::slice(function_, ops, results, isConstant);
    const std::optional<Tensors> inputs = tensorsOf(slice.inputs, ops[0]);
    if (!inputs) return {Trial::Standing::stuck};
    ModuleCache cache;
    return attemptOn(quest_.backend, slice.entry, *inputs, quest_.options, cache, quest_.leeway);
  } catch (const Error&) {
    return {Trial::Standing::stuck};
  }

  Divergence searchCallee(ir::Op op) const {
    const ir::Function callee = calleeOf(op);
    if (!callee || depth_ == kDeepestCall) return {};
    const std::optional<Tensors> inputs = tensorsOf(op.operands(), op);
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

Trial attemptOn(Engine& engine, ir::Function entry, const Tensors& inputs, const RunOptions& options,
                ModuleCache& cache, const Leeway& leeway) {
  return Pair(entry, entry, builtinOps(), options, cache, &engine, leeway)
      .attempt(adoptInputs(entry, inputs), [](const Tensors& leaves) { return leaves; });
}

Divergence findDivergence(Engine& backend, ir::Function entry, const Trial& trial, const RunOptions& options,
                          const Leeway& leeway) {
  const Quest quest{backend, options, leeway, trial.agreement == Agreement::special};
  return Search(quest, entry, 0).run(trial.before.arguments);
}

bool mayHaveDrifted(ir::Function entry, const Trial& trial, const Divergence& divergence, ModuleCache& cache) {
  return !divergence.isAlone && trial.finding.kind == FindingKind::wrongValue && cache.isQuantized(entry);
}

}  // namespace assay
