#include "harness/fuzz/refusals.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>
#include <re2/re2.h>

#include "harness/engines/interrupt.h"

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

// Dialects spell one op as tf.MatMul and as tfl.mat_mul.
std::string plain(std::string_view text) {
  std::string lower = llvm::StringRef(text).lower();
  std::erase(lower, '_');
  return lower;
}

}  // namespace

bool Refusals::isRefused(ir::Op op) const {
  return std::ranges::any_of(marksOf(op, formOf), [&](const std::string& form) { return refused_.contains(form); });
}

void Refusals::noteAccepted(const Traced& program) { accepted_.merge(program.marks(formOf)); }

ir::Op Refusals::findRefused(const Traced& program, const std::string& reason, const Ask& ask) {
  // Such a refusal says nothing of the op with other shapes.
  static const RE2 kOfShapes(R"(^(?:.*\n)?.{0,200}(?i:\b(?:shapes?|rank|dimensions?|static)\b))");
  const std::string words = plain(reason);
  const auto isNamed = [&](ir::Op op) {
    return words.find(plain(op.name().substr(op.name().find('.') + 1))) != std::string::npos;
  };
  std::vector<ir::Op> ops = program.ops();
  std::ranges::stable_partition(ops, isNamed);
  for (const ir::Op op : ops) {
    Marks unknown = marksOf(op, formOf);
    const bool holdsOthers = unknown.size() > 1;
    std::erase_if(unknown, [&](const std::string& form) { return accepted_.contains(form); });
    // An op that was accepted may yet be refused for its shapes, or may have lain in a branch that did not run.
    if (unknown.empty() && !isNamed(op) && !holdsOthers) continue;
    const std::optional<std::string> alone = program.only([&](ir::Op other) { return other == op; });
    if (!alone || isInterrupted()) continue;
    if (const std::optional<std::string> why = ask(*alone)) {
      if (unknown.size() == 1 && !RE2::PartialMatch(*why, kOfShapes)) refused_.emplace(*unknown.begin(), *why);
      return op;
    }
    accepted_.merge(unknown);
  }
  return {};
}

size_t Refusals::acceptedNames() const {
  std::set<std::string> names;
  for (const std::string& form : accepted_) names.insert(form.substr(0, form.find(' ')));
  return names.size();
}

}  // namespace assay::fuzz
