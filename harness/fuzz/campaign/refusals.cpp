#include "harness/fuzz/campaign/refusals.h"

#include <algorithm>

#include "harness/engines/messages.h"

namespace assay::fuzz {
namespace {

std::string formOf(ir::Op op) {
  std::string form(op.name());
  std::vector<ElementType> types;
  for (const std::vector<ir::Value>& values : {op.operands(), op.results()}) {
    for (const ir::Value value : values) {
      if (std::ranges::count(types, value.type().element) == 0) types.push_back(value.type().element);
    }
  }
  for (const ElementType type : types) form += concat(" ", type);
  for (const ir::Attribute& attribute : op.attributes()) {
    if (attribute.kind() == ir::Attribute::Kind::string) form += concat(" ", attribute.text());
  }
  return form;
}

}  // namespace

bool Refusals::isRefused(ir::Op op) const {
  return std::ranges::any_of(marksOf(op, formOf), [&](const std::string& form) { return refused.contains(form); });
}

void Refusals::noteAccepted(const Traced& program) { accepted.merge(program.marks(formOf)); }

ir::Op Refusals::findRefused(const Traced& program, const std::string& reason, const Ask& ask) {
  const auto isNamed = [&](ir::Op op) { return messages::mentionsOp(reason, op.name()); };
  std::vector<ir::Op> ops = program.ops();
  std::ranges::stable_partition(ops, isNamed);
  for (const ir::Op op : ops) {
    Marks unknown = marksOf(op, formOf);
    const bool holdsOthers = unknown.size() > 1;
    std::erase_if(unknown, [&](const std::string& form) { return accepted.contains(form); });
    // An op that was accepted may yet be refused for its shapes, or may have lain in a branch that did not run.
    if (unknown.empty() && !isNamed(op) && !holdsOthers) continue;
    const std::optional<std::string> alone = program.only([&](ir::Op other) { return other == op; });
    if (!alone) continue;
    if (const std::optional<std::string> why = ask(*alone)) {
      if (unknown.size() == 1 && !messages::isAboutShapes(*why)) refused.emplace(*unknown.begin(), *why);
      return op;
    }
    accepted.merge(unknown);
  }
  return {};
}

size_t Refusals::acceptedNames() const {
  std::set<std::string> names;
  for (const std::string& form : accepted) names.insert(form.substr(0, form.find(' ')));
  return names.size();
}

}  // namespace assay::fuzz
