#include "harness/diff/layers/model.h"

#include <algorithm>

#include "harness/inputs/entry.h"
#include "interpreter/math/quantize.h"
#include "interpreter/value/marks.h"

namespace assay::layers {

Model::Model(ir::Function entry, const RunOptions& options, bool isStream)
    : entry_(entry), isStream_(isStream), recorder_(entry, options, isStream), twins_(options) {}

void Model::run(const Tensors& inputs) {
  if (!isStream_) kept_.clear();
  inputs_ = inputs;
  Tensors fitted = inputs;
  for (size_t i = 0; const Type* type : inputTypes(entry_)) {
    if (type->element.is(kQuantized)) fitted[i] = math::quantize(inputs[i], type->element, {});
    ++i;
  }
  trace_ = {};
  trace_ = recorder_.run(std::move(fitted));
}

Estimate Model::estimate(NodeId id, const std::function<Estimate(NodeId)>& operand) {
  const Node& node = trace_[id];
  if (!node.op && node.varies) {
    if (node.variable == nullptr) return {inputs_[node.position]};
    const auto kept = kept_.find(node.variable);
    const bool isKept = kept != kept_.end() && kept->second.value.shape() == node.value.shape();
    return isKept ? kept->second : Estimate{realValues(node.value), {}, false};
  }
  if (node.op && node.facts->is(Fact::constant)) {
    const auto [entry, isNew] = constants_.try_emplace(node.op.impl());
    if (isNew) entry->second = estimateOfConstant(node.value);
    return entry->second;
  }
  // Only a float that is made of rounded constants has more to it than its value.
  if (!node.varies && (!node.op || node.value.type() != dtype::f32)) return estimateOfConstant(node.value);
  std::vector<Estimate> operands;
  for (const NodeId each : node.operands) operands.push_back(each == kAbsent ? Estimate() : operand(each));
  const bool isExact = std::ranges::none_of(operands, [](const Estimate& each) { return bool{each.radius}; });
  return !node.varies && isExact ? Estimate{node.value} : estimateOfResult(node, operands, twins_);
}

std::vector<Estimate> Model::idealRun() {
  std::vector<Estimate> ideal;
  for (NodeId id = 0; id < trace_.nodes.size(); ++id) {
    const auto operand = [&](NodeId each) {
      return flows(id, Flow::contraction) && trace_[each].varies ? Estimate{ideal[each].value} : ideal[each];
    };
    const Estimate own = estimate(id, operand);
    ideal.push_back(trace_[id].varies ? clipped(own, trace_[id].value.type()) : own);
  }
  for (const auto& [variable, node] : trace_.writes) keep(variable, {ideal[node].value});
  return ideal;
}

std::vector<Estimate> Model::plainRun() const {
  std::vector<Estimate> plain;
  for (const Node& node : trace_.nodes) plain.push_back({realValues(node.value), {}, !isOpen(node.value)});
  return plain;
}

}  // namespace assay::layers
