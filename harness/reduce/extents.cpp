#include "harness/reduce/extents.h"

#include <algorithm>
#include <map>

namespace assay {
namespace {

// The values that an op takes and makes, and those that its blocks take and give back.
std::vector<ir::Value> valuesAround(ir::Op op) {
  std::vector<ir::Value> values = op.operands();
  const auto add = [&](const std::vector<ir::Value>& more) { values.insert(values.end(), more.begin(), more.end()); };
  add(op.results());
  for (const ir::Block successor : op.successors()) add(successor.arguments());
  for (const ir::Block block : blocksOf(op)) {
    add(block.arguments());
    if (const std::vector<ir::Op> ops = block.ops(); !ops.empty()) add(ops.back().operands());
  }
  return values;
}

}  // namespace

Extents::Extents(const Specimen& specimen, Ties ties) {
  const auto add = [&](ir::Value value) {
    const Tensor seen = specimen.traced(value);
    const PartialShape shape = seen ? seen.shape() : value.type().shape;
    if (!shape) return;
    values_.push_back(value);
    for (const int64_t extent : *shape) {
      axes_[value.impl()].push_back({extent, planned_.size()});
      planned_.push_back(extent);
    }
  };
  for (const ir::Op op : specimen.entry().parent().nestedOps()) {
    std::ranges::for_each(op.results(), add);
    for (const ir::Region region : op.regions()) {
      for (const ir::Block block : region.blocks()) std::ranges::for_each(block.arguments(), add);
    }
  }

  llvm::IntEqClasses classes(planned_.size());
  if (ties == Ties::everywhere) tie(values_, false, classes);
  for (const ir::Op op : specimen.ops()) {
    const bool ran = !op.results().empty() && specimen.visits(op.results()[0].block()) > 0;
    if (ties != Ties::controlFlow || !ran || !blocksOf(op).empty())
      tie(valuesAround(op), ties >= Ties::byPosition, classes);
  }
  for (auto& [value, axes] : axes_) {
    for (Axis& axis : axes) axis.dimension = classes.findLeader(axis.dimension);
  }
}

void Extents::tie(std::span<const ir::Value> group, bool byPosition, llvm::IntEqClasses& classes) const {
  std::map<std::tuple<int64_t, size_t, size_t>, size_t> first;
  for (const ir::Value value : group) {
    const auto found = axes_.find(value.impl());
    if (found == axes_.end()) continue;
    for (size_t position = 0; const auto [extent, dimension] : found->second) {
      const std::tuple key(extent, byPosition ? found->second.size() : 0, byPosition ? position++ : 0);
      classes.join(first.try_emplace(key, dimension).first->second, dimension);
    }
  }
}

Shape Extents::original(ir::Value value) const {
  Shape shape;
  if (const auto found = axes_.find(value.impl()); found != axes_.end())
    std::ranges::transform(found->second, std::back_inserter(shape), &Axis::extent);
  return shape;
}

Shape Extents::planned(ir::Value value) const {
  Shape shape = original(value);
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = planned_[dimension(value, axis)];
  return shape;
}

void Extents::limit(ir::Value value, const Shape& most) {
  if (most.size() != original(value).size()) return;
  for (size_t axis = 0; axis < most.size(); ++axis) {
    int64_t& extent = planned_[dimension(value, axis)];
    if (most[axis] >= extent || most[axis] == kDynamic) continue;
    if (most[axis] < 1) unsupported("a dimension would become empty");
    extent = most[axis];
    ++changes_;
  }
}

}  // namespace assay
