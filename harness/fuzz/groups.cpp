#include "harness/fuzz/groups.h"

#include <algorithm>

namespace assay::fuzz {
namespace {

// "tf.Mul (float)". An op's kernels for one category mostly share their faults.
std::string roleOf(ir::Op op) {
  const ElementType type = (op.operands().empty() ? op.results() : op.operands())[0].type().element;
  for (const TypeSet category : {kBoolean, kInteger, kReal, kComplex}) {
    if (type.is(category))
      return concat(op.name(), " (", category == kInteger ? "integer" : categoryNames(category)[0], ")");
  }
  return std::string(op.name());
}

// A crash says too little, and a wrong result or type nothing.
bool isToldByMessage(const Failure& failure) {
  return (failure.kind == "pass failure" || failure.kind.starts_with("new error")) &&
         failure.pattern.find("crashed") == std::string::npos;
}

}  // namespace

Group* Groups::find(const Traced& program, const Failure& failure, const Ask& ask) {
  const Marks present = program.marks(roleOf);
  for (Group& group : groups_) {
    if (isToldByMessage(failure) && group.signature == failure.signature()) return &group;
    if (group.kind != failure.kind || group.ops.empty() || !std::ranges::includes(present, group.ops)) continue;
    const std::optional<std::string> part = program.only([&](ir::Op op) {
      return std::ranges::any_of(marksOf(op, roleOf),
                                 [&](const std::string& role) { return group.ops.contains(role); });
    });
    if (part && ask(*part) == failure.kind) return &group;
  }
  return nullptr;
}

Group& Groups::add(const Traced& reduced, const Failure& failure) {
  Group group{.signature = failure.signature(), .kind = failure.kind};
  if (!isToldByMessage(failure)) {
    group.ops = reduced.marks(roleOf);
    group.signature = failure.kind;
    for (const std::string& role : group.ops)
      group.signature += concat(role == *group.ops.begin() ? " in " : ", ", role);
    group.example = failure.text.substr(0, failure.text.find('\n'));
  }
  const auto known = std::ranges::find(groups_, group.signature, &Group::signature);
  return known != groups_.end() ? *known : groups_.emplace_back(std::move(group));
}

std::vector<Group> Groups::sorted() const {
  std::vector<Group> groups = groups_;
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.seeds.size(); });
  return groups;
}

}  // namespace assay::fuzz
