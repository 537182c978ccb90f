#include "interpreter/exec/registry.h"

#include <algorithm>

namespace assay {

Registry::Shared::Shared(Registry& ops, const OpFacts& facts) : ops_(ops), outer_(ops.shared_) {
  ops.shared_ = outer_ | facts;
}

Registry::Shared::~Shared() { ops_.shared_ = outer_; }

void Registry::addTerminator(std::string name) {
  addRow({std::move(name), nullptr, {.references = ~uint64_t{0}}, Fact::terminator | Flow::forwarding});
}

void Registry::addRow(OpRow row) {
  row.facts = shared_ | row.facts;
  constexpr size_t kUsualOps = 2048;
  if (rows_.empty()) byName_.reserve(kUsualOps);
  const OpRow& added = rows_.emplace_back(std::move(row));
  if (byName_.emplace(added.name, &added).second) return;
  const std::string name = added.name;
  rows_.pop_back();
  throwError(ErrorKind::internal, {"the op '", name, "' is registered twice"});
}

void Registry::ignoreAttributes(std::string dialect, bool (*isIrrelevant)(const ir::Attribute&)) {
  irrelevant_.emplace_back(std::move(dialect), isIrrelevant);
}

bool Registry::isIrrelevant(std::string_view dialect, const ir::Attribute& attribute) const {
  if (attribute.name().starts_with('_') || attribute.name().find('.') != std::string_view::npos) return true;
  return std::ranges::any_of(irrelevant_,
                             [&](const auto& rule) { return rule.first == dialect && rule.second(attribute); });
}

const OpRow* Registry::find(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

Binder Registry::always(Kernel kernel) {
  return [kernel = std::move(kernel)](OpView&) { return kernel; };
}

}  // namespace assay
