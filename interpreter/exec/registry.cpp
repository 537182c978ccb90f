#include "interpreter/exec/registry.h"

#include <algorithm>
#include <mutex>

#include <llvm/ADT/StringExtras.h>

namespace assay {

class Registry::Later {
 public:
  const Registry& ops() {
    std::call_once(once_, [&] {
      for (const auto add : families) add(ops_);
    });
    return ops_;
  }

  std::vector<void (*)(Registry&)> families;

 private:
  std::once_flag once_;
  Registry ops_;
};

Registry::Shared::Shared(Registry& ops, const OpFacts& facts) : ops_(ops), outer_(ops.shared_) {
  ops.shared_ = outer_ | facts;
}

Registry::Shared::~Shared() { ops_.shared_ = outer_; }

void Registry::addTerminator(std::string name) {
  addRow({std::move(name), nullptr, {.references = ~uint64_t{0}}, Fact::terminator | Flow::forwarding});
}

void Registry::addRow(OpRow row) {
  row.facts = shared_ | row.facts;
  constexpr size_t kUsualOps = 700;
  if (rows_.empty()) byName_.reserve(kUsualOps);
  const OpRow& added = rows_.emplace_back(std::move(row));
  if (byName_.try_emplace(added.name, &added).second) return;
  const std::string name = added.name;
  rows_.pop_back();
  throwError(ErrorKind::internal, {"the op '", name, "' is registered twice"});
}

void Registry::addLater(std::string_view dialects, void (*add)(Registry&)) {
  const std::string_view first = dialects.substr(0, dialects.find(' '));
  const auto known = std::ranges::find(later_, first, &decltype(later_)::value_type::first);
  if (known != later_.end()) return known->second->families.push_back(add);
  const auto later = std::make_shared<Later>();
  later->families = {add};
  for (const llvm::StringRef dialect : llvm::split(dialects, ' ')) later_.emplace_back(dialect, later);
}

const Registry* Registry::partFor(std::string_view dialect) const {
  const auto found = std::ranges::find(later_, dialect, &decltype(later_)::value_type::first);
  return found == later_.end() ? nullptr : &found->second->ops();
}

void Registry::ignoreAttributes(std::string dialect, bool (*isIrrelevant)(const ir::Attribute&)) {
  irrelevant_.emplace_back(std::move(dialect), isIrrelevant);
}

bool Registry::isIrrelevant(std::string_view dialect, const ir::Attribute& attribute) const {
  if (attribute.name().starts_with('_') || attribute.name().find('.') != std::string_view::npos) return true;
  if (const Registry* part = partFor(dialect); part != nullptr && part->isIrrelevant(dialect, attribute)) return true;
  return std::ranges::any_of(irrelevant_,
                             [&](const auto& rule) { return rule.first == dialect && rule.second(attribute); });
}

const OpRow* Registry::find(std::string_view name) const {
  const Registry* part = partFor(name.substr(0, name.find('.')));
  const OpRow* row = part == nullptr ? nullptr : part->byName_.lookup(name);
  return row != nullptr ? row : byName_.lookup(name);
}

std::vector<std::reference_wrapper<const OpRow>> Registry::rows() const {
  std::vector<std::reference_wrapper<const OpRow>> rows(rows_.begin(), rows_.end());
  for (const Later* last = nullptr; const auto& [dialect, later] : later_) {
    if (std::exchange(last, later.get()) != later.get()) llvm::append_range(rows, later->ops().rows_);
  }
  return rows;
}

Binder Registry::always(Kernel kernel) {
  return [kernel = std::move(kernel)](OpView&) { return kernel; };
}

}  // namespace assay
