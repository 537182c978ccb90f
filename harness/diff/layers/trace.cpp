#include "harness/diff/layers/trace.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "interpreter/exec/perturber.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/objects.h"

namespace assay::layers {
namespace {

bool onlyRunsOthers(const OpFacts& facts) {
  return facts.is(Fact::call) || facts.is(Fact::wrapper) || facts.is(Fact::branch) || facts.is(Fact::loop);
}

// The trace shares every tensor, so no elements are changed in place and their address tells them apart.
uint64_t identityOf(const Tensor& tensor) {
  if (!tensor.isInline()) return reinterpret_cast<uintptr_t>(tensor.data());
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.data(), tensor.byteSize());
  return bits;
}

}  // namespace

class Recorder::Recording : public Observer, public Perturber {
 public:
  explicit Recording(ir::Function entry) : entry_(entry), positions_(inputPositions(builtinOps(), entry)) {}

  void begin(bool keepsState) {
    trace_ = {};
    byValue_.clear();
    byIdentity_.clear();
    operands_.clear();
    touched_.clear();
    folding_ = {};
    if (!keepsState) changed_.clear();
  }

  Trace end(const Tensors& results) {
    for (const Tensor& result : results) {
      const NodeId known = find(result);
      trace_.results.push_back(known != kAbsent ? known : add({result}));
    }
    for (const Trace::Write& write : trace_.writes) changed_.insert(write.variable);
    return std::move(trace_);
  }

 private:
  const OpFacts& factsAt(ir::Op op) {
    const auto [entry, isNew] = facts_.try_emplace(op.impl());
    if (isNew) entry->second = factsOf(op);
    return entry->second;
  }

  NodeId find(const Tensor& tensor) const {
    const auto found = byIdentity_.find(identityOf(tensor));
    if (found == byIdentity_.end()) return kAbsent;
    const auto same = std::find_if(found->second.rbegin(), found->second.rend(), [&](NodeId id) {
      return trace_[id].value.type() == tensor.type() && trace_[id].value.shape() == tensor.shape();
    });
    return same == found->second.rend() ? kAbsent : *same;
  }

  NodeId add(Node node) {
    byIdentity_[identityOf(node.value)].push_back(trace_.nodes.size());
    trace_.nodes.push_back(std::move(node));
    return trace_.nodes.size() - 1;
  }

  static Handle variableAmong(const OpFacts& facts, std::span<const Tensor* const> operands) {
    if (!facts.is(Fact::variable) || operands.empty() || operands[0]->type() != dtype::resource) return nullptr;
    return operands[0]->size() > 0 ? operands[0]->handle() : nullptr;
  }

  void onOp(ir::Op op, std::span<const Tensor* const> operands) override {
    isRefill_ = false;
    if (folding_) return;
    const OpFacts& facts = factsAt(op);
    if (onlyRunsOthers(facts)) return;
    std::vector<NodeId>& nodes = operands_[op.impl()] = {};
    for (size_t i = 0; const ir::Value operand : op.operands()) {
      const auto known = byValue_.find(operand.impl());
      nodes.push_back(*operands[i++] && known != byValue_.end() ? known->second : kAbsent);
    }
    if (facts.is(Fact::appliesToElements) && !op.results().empty()) folding_ = op;

    const Handle variable = variableAmong(facts, operands);
    const bool isFirstTouch = variable != nullptr && touched_.insert(variable).second;
    if (variable == nullptr || !facts.is(Fact::writes) || nodes.back() == kAbsent) return;
    if (!isFirstTouch || trace_[nodes.back()].varies || !facts.data) {
      trace_.writes.push_back({variable, nodes.back()});
    } else {
      isRefill_ = changed_.contains(variable) && op.parent().dialect() == "tf_executor";
    }
  }

  // An imported SavedModel fills its variables at the start of every run. In a stream only the first may.
  void perturbOperands(ir::Op /*op*/, std::span<Tensor* const> operands) override {
    if (isRefill_) *operands.back() = operands[0]->object<Variable>("a variable").read();
  }
  void perturbValue(ir::Value /*value*/, Tensor& /*tensor*/) override {}

  void onValue(ir::Value value, const Tensor& tensor) override {
    const ir::Op op = value.definingOp();
    if (op == folding_) folding_ = {};
    if (!folding_ && tensor.type() != dtype::token) byValue_[value.impl()] = nodeOf(value, op, tensor);
  }

  NodeId nodeOf(ir::Value value, ir::Op op, const Tensor& tensor) {
    if (!op && value.block().parent() == entry_) {
      const auto input = std::ranges::find(positions_, value.position());
      if (input != positions_.end())
        return add({.value = tensor, .position = static_cast<size_t>(input - positions_.begin()), .varies = true});
    }
    const auto ran = op ? operands_.find(op.impl()) : operands_.end();
    const NodeId known = ran == operands_.end() || factsAt(op).flow == Flow::forwarding ? find(tensor) : kAbsent;
    if (known != kAbsent) return known;
    if (ran == operands_.end()) return add({tensor});

    const OpFacts& facts = factsAt(op);
    const std::vector<NodeId>& operands = ran->second;
    if (facts.is(Fact::variable) && !operands.empty() && operands[0] != kAbsent) {
      const Tensor& handle = trace_[operands[0]].value;
      if (const Handle variable = handle.type() == dtype::resource ? handle.handle() : nullptr) {
        const bool isWritten = std::ranges::count(trace_.writes, variable, &Trace::Write::variable) > 0;
        if (!isWritten) return add({.value = tensor, .varies = changed_.contains(variable), .variable = variable});
        return add({tensor, op, &facts, value.position(), {}, true});
      }
    }
    bool varies = false;
    for (size_t i = 0; i < operands.size(); ++i)
      varies |= operands[i] != kAbsent && trace_[operands[i]].varies && !facts.measured.contains(i, operands.size());
    return add({tensor, op, &facts, value.position(), operands, varies});
  }

  ir::Function entry_;
  std::vector<size_t> positions_;
  std::unordered_map<void*, OpFacts> facts_;
  std::set<Handle> changed_;  // by the earlier runs of a stream

  Trace trace_;
  std::unordered_map<void*, NodeId> byValue_;
  std::unordered_map<uint64_t, std::vector<NodeId>> byIdentity_;
  std::unordered_map<void*, std::vector<NodeId>> operands_;  // of each op's last run
  std::set<Handle> touched_;
  ir::Op folding_;  // whose regions run on single elements, and are not recorded
  bool isRefill_ = false;
};

Recorder::Recorder(ir::Function entry, RunOptions options, bool isStream)
    : entry_(entry),
      options_(std::move(options)),
      isStream_(isStream),
      program_(builtinOps()),
      recording_(std::make_unique<Recording>(entry)) {
  options_.observer = recording_.get();
  options_.perturber = isStream ? recording_.get() : nullptr;
}

Recorder::~Recorder() = default;

Trace Recorder::run(Tensors inputs) {
  recording_->begin(isStream_);
  if (!isStream_) return recording_->end(program_.run(entry_, std::move(inputs), options_));
  if (!context_) context_.emplace(options_);
  const Routine body = program_.routine(entry_);
  for (const FunctionHooks& hooks : builtinOps().hooks()) {
    if (hooks.beforeEntry != nullptr) hooks.beforeEntry(program_, *context_, entry_, inputs);
  }
  return recording_->end(body(*context_, std::move(inputs)));
}

}  // namespace assay::layers
