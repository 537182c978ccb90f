#include "harness/diff/modules.h"

#include <algorithm>

#include "harness/diff/uninterpreted.h"
#include "harness/inputs/flow.h"

namespace assay {
namespace {

// Nested modules may each have a function of one name.
std::map<std::string_view, std::vector<ir::Function>> namesakesIn(const ir::Module& module) {
  std::map<std::string_view, std::vector<ir::Function>> namesakes;
  for (const ir::Function function : module.functions()) namesakes[function.symbol()].push_back(function);
  return namesakes;
}

}  // namespace

std::vector<ir::Function> comparedFunctions(const ir::Module& module) {
  std::vector<ir::Function> functions = module.functions();
  if (std::ranges::any_of(functions, &ir::Function::isPublic))
    std::erase_if(functions, std::not_fn(&ir::Function::isPublic));
  return functions;
}

Counterparts::Counterparts(const ir::Module& before, const ir::Module& after) {
  auto namesakes = namesakesIn(after);
  for (const auto& [name, ours] : namesakesIn(before)) {
    const std::vector<ir::Function>& theirs = namesakes[name];
    for (size_t i = 0; i < ours.size() && ours.size() == theirs.size(); ++i) found_.emplace(ours[i].impl(), theirs[i]);
  }
  const std::vector<ir::Function> ours = comparedFunctions(before);
  const std::vector<ir::Function> theirs = comparedFunctions(after);
  if (ours.size() == 1 && theirs.size() == 1) found_.emplace(ours[0].impl(), theirs[0]);
}

ir::Function Counterparts::of(ir::Function function) const {
  const auto found = found_.find(function.impl());
  return found == found_.end() ? ir::Function() : found->second;
}

const Registry& ModuleCache::uninterpretedOps(ir::Function function) {
  void* const root = ir::rootOf(function).impl();
  if (!registries_.contains(root)) registries_.emplace(root, withUninterpretedOps(function));
  return registries_.at(root);
}

ir::Function ModuleCache::widened(ir::Function function) {
  const auto [known, isNewFunction] = hasWideMode_.try_emplace(function.impl());
  if (isNewFunction) {
    known->second = std::ranges::none_of(branchesOf(function), [](const Branch& branch) {
      return std::ranges::any_of(branch.block.ops(), dependsOnFloatType);
    });
  }
  if (!known->second) return {};
  const ir::Op root = ir::rootOf(function);
  if (!wide_.contains(root.impl())) {
    Wide& wide = wide_.emplace(root.impl(), Wide{ir::widened(function)}).first->second;
    const std::vector<ir::Op> copies = wide.copy.module.root().nestedOps();
    for (size_t i = 0; const ir::Op op : root.nestedOps()) wide.ops.emplace(op.impl(), copies.at(i++));
  }
  return ir::Function(widenedOp(function));
}

ir::Op ModuleCache::widenedOp(ir::Op op) const { return wide_.at(ir::rootOf(op).impl()).ops.at(op.impl()); }

bool ModuleCache::isQuantized(ir::Function function) {
  const auto [entry, isNew] = quantized_.try_emplace(function.parent().impl());
  const auto isQuantizedValue = [](ir::Value value) { return value.type().element.is(kQuantized); };
  const auto quantizes = [&](ir::Op op) { return std::ranges::any_of(op.results(), isQuantizedValue); };
  if (isNew) entry->second = std::ranges::any_of(function.parent().nestedOps(), quantizes);
  return entry->second;
}

}  // namespace assay
