#include "harness/diff/watcher.h"

#include <algorithm>
#include <cmath>

#include "harness/diff/transcript.h"
#include "harness/diff/uninterpreted.h"
#include "harness/diff/variations.h"
#include "interpreter/ops/builtin.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/marks.h"

namespace assay {
namespace {

constexpr int64_t kWorkPerOp = 100;
// TensorFlow's shared name for a resource that is new each time.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

std::string stringAttribute(ir::Op op, std::string_view name) {
  const ir::Attribute attribute = op.attribute(name);
  return attribute && attribute.kind() == ir::Attribute::Kind::string ? attribute.as<std::string>() : "";
}

// Numbers that are close have one digest.
std::vector<double> realsOf(const std::vector<Observed>& operands) {
  std::vector<double> reals;
  for (const Observed& operand : operands) {
    if (operand.value.type().is(kReal)) std::ranges::copy(toVector<double>(operand.value), std::back_inserter(reals));
  }
  std::erase_if(reals, [](double x) { return std::isnan(x); });
  return reals;
}

}  // namespace

void Watcher::onValue(ir::Value value, const Tensor& tensor) {
  behavior_.work += tensor.size();
  behavior_.largestTensor = std::max(behavior_.largestTensor, static_cast<int64_t>(tensor.byteSize()));
  behavior_.quantizes = behavior_.quantizes || tensor.type().is(kQuantized);
  if (tensor.type().is(kInexact))
    behavior_.leastPrecision = std::min(behavior_.leastPrecision, tensor.type().precision());
  behavior_.leavesOpen = behavior_.leavesOpen || isOpen(tensor);
  if (tensor.type() == dtype::resource || tensor.type() == dtype::reference) noteResource(value, tensor);
}

void Watcher::onBlock(ir::Block block) {
  if (reached_ != nullptr) reached_->insert(block.impl());
}

void Watcher::noteResource(ir::Value value, const Tensor& handle) {
  if (const ir::Op op = value.definingOp()) {
    const std::string name = stringAttribute(op, "shared_name");
    if (name.empty() || name == kAnonymous) return;
    const std::string container = stringAttribute(op, "container");
    const bool isVariable = factsOf(op).is(Fact::variable);
    resources_[quoted(container.empty() ? name : container + "/" + name)] = {handle, !isVariable};
  } else if (value.block() == entry_.regions()[0].blocks()[0]) {
    // A pass may freeze such a variable into a constant.
    if (const ir::Attribute bound = entry_.argumentAttribute(value.position(), "tf_saved_model.bound_input"))
      resources_[bound.text()] = {handle, true};
  }
}

// A table that is only filled and read may be folded away, but what a later call could see must stay.
void Watcher::noteWrite(ir::Op op, const Tensor& handle) {
  const OpFacts facts = factsOf(op);
  if (facts.is(Fact::writes) && !facts.is(Fact::initializes) && (facts.is(Fact::table) || facts.is(Fact::variable)))
    changed_.insert(handle.handle());
}

void Watcher::onOp(ir::Op op, std::span<const Tensor* const> operands) {
  if (reached_ != nullptr) reached_->insert(op.impl());
  if (!operands.empty() && operands[0]->type() == dtype::resource && operands[0]->size() > 0)
    noteWrite(op, *operands[0]);
  ++behavior_.steps;
  behavior_.work += kWorkPerOp;
  behavior_.quantizes = behavior_.quantizes || isHybrid(operands);
  if (!runsUninterpreted_ || !isUninterpreted(op)) return;
  const std::string name = uninterpretedName(op);
  Behavior contents;
  for (size_t i = 0; i < operands.size(); ++i) contents.observe({Observable::Kind::operand, i, name}, *operands[i]);
  calls_[name].push_back({callDigest(op, operands), std::move(contents.values)});
}

void Watcher::onPrint(std::span<const PrintedPiece> pieces) {
  behavior_.work += kWorkPerOp * std::ssize(pieces);
  behavior_.printed.insert(behavior_.printed.end(), pieces.begin(), pieces.end());
}

void Watcher::finish() {
  observePrinted(behavior_);
  for (const auto& [name, resource] : resources_) {
    const auto& [handle, isOptional] = resource;
    const bool isChanged = handle.size() > 0 && changed_.contains(handle.handle());
    behavior_.observe({.kind = Observable::Kind::resource, .name = name}, handle, isOptional && !isChanged);
  }
  // Independent ops may run in any order.
  for (auto& [name, calls] : calls_) {
    std::ranges::stable_sort(calls, [](const UninterpretedCall& a, const UninterpretedCall& b) {
      return a.digest != b.digest ? a.digest < b.digest : realsOf(a.operands) < realsOf(b.operands);
    });
    behavior_.observe({.kind = Observable::Kind::callCount, .name = name}, Tensor::scalar<int64_t>(std::ssize(calls)));
    for (size_t i = 0; i < calls.size(); ++i) {
      for (Observed& operand : calls[i].operands) {
        if (calls.size() > 1) operand.name.call = i;
        behavior_.observe(operand.name, operand.value);
      }
    }
  }
}

}  // namespace assay
